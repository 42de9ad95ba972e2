// The shortlist, with an ACMG worksheet for each allele. The core adds up the points.
import { useEffect, useState } from "preact/hooks";
import type { Classification, Criterion, Strength } from "../../wasm/package/ranking.ts";
import type { DescribedCriterion } from "../../worker/ranking.ts";
import type { Row } from "../../worker/results.ts";
import { status, type Run } from "../score/session.ts";
import { Badge, Field, Notice, plural, Select, sentence, TaskStatus, Tick } from "../ui/index.ts";
import { PickAndAdd, useTask, type Tone } from "../ui/index.ts";
import { analysis, findingAt, showsProband, withRanking } from "./analysis.ts";
import { Analysing, Warnings } from "./candidates.tsx";
import { changeFinding, conclusion, reference, shortlist, toggleFinding } from "./state.ts";
import type { Finding } from "./state.ts";
import { AlleleFacts, alleleName, inheritanceWords, resultOf } from "./words.tsx";

const strengths: Strength[] = ["supporting", "moderate", "strong", "very strong"];

export function useCriteria(): DescribedCriterion[] {
  const [criteria, setCriteria] = useState<DescribedCriterion[]>([]);
  useEffect(() => void withRanking((ranking) => ranking.criteria()).then(setCriteria), []);
  return criteria;
}

export function Class({ accepted }: { accepted: Criterion[] }) {
  const [sum, setSum] = useState<{ of: Criterion[]; found: Classification | Error }>();
  useEffect(() => {
    const show = (found: Classification | Error) => setSum({ of: accepted, found });
    withRanking((ranking) => ranking.classify(accepted)).then(show, show);
  }, [accepted]);
  if (accepted.length === 0) return <span class="class muted">Not classified</span>;
  if (sum?.of !== accepted) return <span class="class" aria-busy />;
  const { found } = sum;
  if (found instanceof Error) return <Notice tone="danger">{found.message}</Notice>;
  const tone: Tone =
    found.class === "uncertain" ? "warning" : found.class.endsWith("benign") ? "good" : "danger";
  return (
    <span class="class" role="status">
      <Badge tone={tone}>{sentence(found.class)}</Badge> {plural(found.points, "point")}
    </span>
  );
}

export function FindingHead({ finding, run }: { finding: Finding; run: Run }) {
  const { gene, disease, inheritance, allele, accepted, stale } = finding;
  return (
    <>
      <div class="row spread">
        <h3>
          {gene} {alleleName(resultOf(allele, gene))}
        </h3>
        <Class accepted={accepted} />
      </div>
      {inheritance && (
        <p>
          {disease ? `${disease.name} (${disease.id})` : "No known disease"}.{" "}
          {inheritanceWords(inheritance)}.
        </p>
      )}
      <AlleleFacts allele={allele} gene={gene} columns={run.columns} />
      {stale && (
        <Notice tone="warning">
          This allele is no longer a candidate. These facts are from when it last was.
        </Notice>
      )}
    </>
  );
}

function Worksheet(props: { finding: Finding; run: Run; all: DescribedCriterion[] }) {
  const { finding, run, all } = props;
  const { allele, accepted, comment } = finding;
  const suggested = (code: string) => allele.criteria.find((one) => one.code === code);
  const taken = (code: string) => accepted.find((one) => one.code === code);
  const set = (code: string, strength?: Strength) =>
    changeFinding(allele.key, {
      accepted: [
        ...accepted.filter((one) => one.code !== code),
        ...(strength ? [{ code, strength }] : []),
      ],
    });
  const listed = all.filter(({ code }) => suggested(code) ?? taken(code));
  return (
    <li class="candidate worksheet">
      <FindingHead finding={finding} run={run} />
      <table class="plain" aria-label="ACMG criteria">
        <tbody>
          {listed.map((usual) => {
            const { code, strength } = taken(usual.code) ?? suggested(usual.code) ?? usual;
            return (
              <tr key={code}>
                <td>
                  <Tick
                    label={code}
                    checked={taken(code) !== undefined}
                    onChange={(on) => set(code, on ? strength : undefined)}
                  />
                </td>
                <td>
                  <Select
                    label={`Strength of ${code}`}
                    value={strength}
                    options={(strength === "stand-alone" ? [strength] : strengths).map((one) => [
                      one,
                      sentence(one),
                    ])}
                    onChange={(one) => set(code, one)}
                  />
                </td>
                <td>
                  {suggested(code)?.supported === false && (
                    <Badge tone="warning">Check first</Badge>
                  )}{" "}
                  {sentence(suggested(code)?.reason ?? usual.description)}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <PickAndAdd
        label="Add a criterion from your own evidence"
        options={all
          .filter((one) => !listed.includes(one))
          .map(({ code, description }) => [code, `${code}: ${description}`])}
        onAdd={(code) => set(code, all.find((one) => one.code === code)?.strength)}
      />
      <Field label="Comment">
        <textarea
          rows={2}
          autocomplete="off"
          spellcheck={false}
          value={comment}
          onInput={({ currentTarget }) =>
            changeFinding(allele.key, { comment: currentTarget.value })
          }
        />
      </Field>
      <div class="row">
        <button onClick={() => toggleFinding(finding)}>Remove from the shortlist</button>
      </div>
    </li>
  );
}

export function Shortlist({ run }: { run: Run }) {
  const all = useCriteria();
  return (
    <>
      {analysis.value ? <Warnings found={analysis.value} /> : <Analysing />}
      <p class="muted">
        {shortlist.value.length === 0
          ? "Shortlist a candidate, or any of the proband's variants, to classify it here."
          : "Criteria that the data supports are suggested. Only those that you tick count."}
      </p>
      <ol class="candidates">
        {shortlist.value.map((finding) => (
          <Worksheet key={finding.allele.key} finding={finding} run={run} all={all} />
        ))}
      </ol>
      <Field label="Case reference, for the report">
        <input
          autocomplete="off"
          spellcheck={false}
          value={reference.value}
          onInput={({ currentTarget }) => (reference.value = currentTarget.value)}
        />
      </Field>
      <Field label="Conclusion">
        <textarea
          rows={3}
          autocomplete="off"
          spellcheck={false}
          value={conclusion.value}
          onInput={({ currentTarget }) => (conclusion.value = currentTarget.value)}
        />
      </Field>
    </>
  );
}

/** For the row of the table that is open in the panel. */
export function ShortlistRow({ run, row }: { run: Run; row: Row }) {
  const task = useTask();
  if (!showsProband(run) || row.number < 0) return null;
  const toggle = () =>
    task.run("Shortlisting", async () => {
      const found = await findingAt(run, row.number);
      const [candidate] = analysis.value
        ? await withRanking((ranking) => ranking.find([found.allele.key]))
        : [];
      const allele = candidate?.alleles.find(({ key }) => key === found.allele.key);
      const { gene, disease, inheritance } = candidate ?? found;
      toggleFinding({ gene, disease, inheritance, allele: allele ?? found.allele });
    });
  const isListed = shortlist.value.some(
    ({ allele }) => allele.file === 0 && allele.row === row.number,
  );
  return (
    <>
      <button aria-pressed={isListed} disabled={status.value?.is !== "done"} onClick={toggle}>
        Shortlist
      </button>
      {task.error && <TaskStatus task={task} />}
    </>
  );
}
