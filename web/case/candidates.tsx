import type { Candidate, Inheritance, TermMatch } from "../../wasm/package/ranking.ts";
import { selected, type Run } from "../score/session.ts";
import { geneCheckWords } from "../score/summary.ts";
import { Badge, count, Lines, Notice, plural, Progress, Select, Tick } from "../ui/index.ts";
import { analysing, analysis, candidatesAtOnce, listing, type Analysis } from "./analysis.ts";
import { isShortlisted, keepDoubtful, observed, readingNotes, toggleFinding } from "./state.ts";
import { AlleleFacts, alleleName, inheritanceWords, matchWords, resultOf } from "./words.tsx";

const termGroups: [title: string, kinds: TermMatch["kind"][]][] = [
  ["Matches", ["same", "narrower", "broader"]],
  ["Resembles", ["related"]],
  ["Does not explain", ["unexplained"]],
  ["Conflicts with", ["contradicted"]],
];

export function Reasons({ terms, supporting, against, disease }: Candidate) {
  const ofKinds = (kinds: string[]) => terms.filter(({ kind }) => kinds.includes(kind));
  const lines: [string, string[]][] = [
    ...(disease ? termGroups : []).map(([title, kinds]): [string, string[]] => [
      title,
      ofKinds(kinds).map(matchWords),
    ]),
    ["For", supporting],
    ["Against", against],
  ];
  return (
    <dl class="facts reasons">
      {lines
        .filter(([, items]) => items.length > 0)
        .map(([title, items]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>{items.join("; ")}</dd>
          </div>
        ))}
    </dl>
  );
}

function Card({ candidate, run, files }: { candidate: Candidate; run: Run; files: File[] }) {
  const { rank, gene, disease, inheritance, alleles } = candidate;
  return (
    <li class="candidate">
      <div class="row">
        <span class="rank">{rank}</span>
        <h3>{gene}</h3>
        <span class="disease">
          {disease?.name ?? "No known disease"} <small>{disease?.id}</small>
        </span>
        <Badge tone="info">{inheritanceWords(inheritance)}</Badge>
      </div>
      {alleles.map((allele) => {
        const result = resultOf(allele, gene);
        // The panel can say more of an allele that is in the table.
        const number = files[allele.file] === run.job.file ? allele.row : -1 - allele.row;
        return (
          <div key={allele.key} class="allele">
            <div class="row spread">
              <button
                class="quiet name"
                aria-expanded={selected.value?.number === number && selected.value.gene === gene}
                onClick={() => (selected.value = { ...result, number })}
              >
                {alleleName(result)}
              </button>
              <button
                aria-pressed={isShortlisted(allele.key)}
                onClick={() => toggleFinding({ gene, disease, inheritance, allele })}
              >
                Shortlist
              </button>
            </div>
            <AlleleFacts allele={allele} gene={gene} columns={run.columns} />
          </div>
        );
      })}
      <Reasons {...candidate} />
    </li>
  );
}

export const panelGaps = ({ gaps }: Analysis) =>
  geneCheckWords({ ...gaps, withoutVariants: [] }, true);

/** What a user must know before trusting any of the case's screens. */
export function Warnings({ found }: { found: Analysis }) {
  const { warnings, changes } = found;
  const notes = [...readingNotes.value, ...found.notes, ...panelGaps(found)];
  return (
    <>
      {warnings.length > 0 && (
        <Notice tone="warning" title="Check the samples">
          <Lines of={warnings} />
        </Notice>
      )}
      {changes && (
        <Notice title="Since this case was saved">
          <Lines of={changes.length > 0 ? changes : ["Nothing has changed."]} />
        </Notice>
      )}
      {notes.length > 0 && (
        <Notice tone="neutral">
          <Lines of={notes} />
        </Notice>
      )}
    </>
  );
}

export function Analysing() {
  const now = analysing.value;
  if (now && "error" in now)
    return (
      <Notice tone="danger" title="This could not be ranked">
        {now.error}
      </Notice>
    );
  return <Progress label={now?.label ?? "Ranking"} share={now?.share} />;
}

export function Candidates({ run }: { run: Run }) {
  const found = analysis.value;
  if (!found) return <Analysing />;
  const { mode, count: wanted } = listing.value;
  const modes = Object.entries(found.modes) as [Inheritance, number][];
  return (
    <>
      <Warnings found={found} />
      {observed.value.length === 0 && (
        <p class="muted">Add the patient's signs to rank the genes that explain them first.</p>
      )}
      <div class="row">
        <strong role="status">{plural(found.genes, "gene")}</strong>
        <Select
          label="Inheritance"
          value={mode in found.modes ? mode : ""}
          options={[
            ["", "Any inheritance"],
            ...modes.map(
              ([one, alleles]) => [one, `${inheritanceWords(one)} (${count(alleles)})`] as const,
            ),
          ]}
          onChange={(one) => (listing.value = { mode: one, count: candidatesAtOnce })}
        />
        {(found.doubtful > 0 || keepDoubtful.value) && (
          <Tick
            label={`Include ${plural(found.doubtful, "doubtful genotype")}`}
            checked={keepDoubtful.value}
            onChange={(on) => (keepDoubtful.value = on)}
          />
        )}
      </div>
      <details>
        <summary>What was searched, and what was set aside</summary>
        <Lines of={found.summary} />
      </details>
      <ol class="candidates">
        {found.candidates.map((candidate) => (
          <Card
            key={[
              candidate.gene,
              candidate.inheritance,
              ...candidate.alleles.map(({ key }) => key),
            ].join()}
            candidate={candidate}
            run={run}
            files={found.files}
          />
        ))}
      </ol>
      {found.candidates.length >= wanted && (
        <button onClick={() => (listing.value = { mode, count: 2 * wanted })}>Show more</button>
      )}
    </>
  );
}
