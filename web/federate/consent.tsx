import { useEffect, useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { RowsInUse, Standing, Terms } from "../../worker/study.ts";
import { ClassificationsPicker, type Reviewed } from "../classifications/picker.tsx";
import { useStudyPacks } from "../data/get.tsx";
import { models } from "../data/library.ts";
import { Card, count, FileButton, Notice, TaskStatus, useTask } from "../ui/index.ts";
import { epsilon, Form, UseKey } from "./parts.tsx";
import { isUsable } from "./session.ts";
import { join, type Site } from "./site.ts";
import type { KeptStudy } from "./store.ts";

/** The core's own words, which the command shows too. */
export const TermsInWords = ({ consent }: Terms) => (
  <div class="terms">
    {consent.map(({ title, lines, warning }) => (
      <div key={title} class={warning ? "notice warning" : undefined}>
        <h3>{title}</h3>
        <ul>
          {lines.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </div>
    ))}
  </div>
);

function Agreement(props: { site: Site; terms: Terms; hasData: boolean; standing: Standing }) {
  const { site, terms, hasData, standing } = props;
  return (
    <>
      {standing.paysAgain && (
        <Notice tone="warning" title="This site has agreed to this study before">
          Its record of what it sent is not in this browser, so joining here reserves the budget a
          second time. Resume the study where it was joined, if you can.
        </Notice>
      )}
      <div>
        <p class="muted">The study's fingerprint</p>
        <p class="fingerprint mono">{terms.fingerprint}</p>
      </div>
      {hasData && terms.epsilon !== null && (
        <p class="reservation">
          Agreeing reserves ε = {terms.epsilon}. This site's ledger will then hold{" "}
          {epsilon(standing.total)} of its {epsilon(site.ledger.limits.totalEpsilon)}.
        </p>
      )}
      <label class="tick">
        <input type="checkbox" required />I have compared this fingerprint with the other members,
        and agree to the terms for {site.key.publicKey.name}.
      </label>
      {hasData && terms.epsilon === null && (
        <label class="tick">
          <input type="checkbox" name="exact" required />I understand that this study adds no noise,
          and that its sums can expose a patient.
        </label>
      )}
    </>
  );
}

const HowRowsAreUsed = ({ loneRows, lines, findings }: RowsInUse) => (
  <>
    <ul class="rows-in-use">
      {[...lines, ...findings.filter(({ level }) => level === "note").map(({ text }) => text)].map(
        (line) => (
          <li key={line}>{line}</li>
        ),
      )}
    </ul>
    {findings.map(
      ({ text, level }) =>
        level !== "note" && (
          <Notice key={text} tone={level === "stop" ? "danger" : "warning"}>
            {text}
          </Notice>
        ),
    )}
    {loneRows > 0 && (
      <label class="tick">
        <input type="checkbox" name="lone" required />
        Protect each row that names no patient by itself. I understand that a patient with several
        such rows is protected less, and that I could choose a patient column above instead.
      </label>
    )}
  </>
);

function countsOf({ review: { classes } }: Reviewed) {
  const total = (label: "pathogenic" | "benign") =>
    `${count(classes.reduce((sum, each) => sum + each[label], 0))} ${label}`;
  return `${total("pathogenic")} and ${total("benign")} rows`;
}

/** Asks for the rows, the consent if it has not been given, and the passphrase. */
export function Joining(props: { site: Site; study: KeptStudy; standing: Standing }) {
  const { site, study, standing } = props;
  const { terms, agreed } = study;
  const task = useTask();
  const check = useTask();
  const [rows, setRows] = useState<Reviewed | null>(null);
  const [inUse, setInUse] = useState<RowsInUse>();
  const hasData = terms.members[terms.self]?.hasData ?? false;
  const resumes = hasData ? standing.resumes : !!agreed;
  const comparing = study.outcome && isUsable(study.outcome.status);
  const [given, setGiven] = useState<File>();
  const start =
    given ?? models.entries.value.find(({ info }) => info.hash === terms.start)?.file ?? null;
  const packs = useStudyPacks(hasData ? terms.packs : []);

  useEffect(() => {
    setInUse(undefined);
    if (!rows) return check.cancel();
    check.run("Checking the rows", async (_, signal) =>
      setInUse(
        await inWorker(({ studies }) => studies.previewRows(study.file, rows.given, start), signal),
      ),
    );
  }, [rows, start]);

  const submit = (field: (name: string) => string) =>
    task.run("Opening the key and reading the rows", async (_, signal) => {
      if (hasData && !rows) throw new Error("Choose your classifications first.");
      if (hasData && !inUse) throw new Error("Your rows have not passed the check above.");
      const consent = {
        passphrase: field("passphrase"),
        data: rows?.given ?? null,
        start,
        counts: rows ? countsOf(rows) : "",
        allowNoNoise: !!field("exact"),
        protectRows: !!field("lone"),
      };
      await join(site.key, study, consent, signal);
    });

  if (packs.task.running) return <TaskStatus task={packs.task} />;
  if (hasData && terms.packs.length > 0 && packs.here.length === 0) {
    const wanted = terms.packs.map(({ build, fingerprint }) => `the ${build} pack ${fingerprint}`);
    return (
      <Notice tone="warning" title="This study needs a pack that is not here">
        {packs.task.error} Ask its creator to save a copy of {wanted.join(" or ")} for you, and add
        it under <a href="#data">Data</a>.
      </Notice>
    );
  }
  return (
    <>
      {terms.start && (!start || given) && (
        <Card
          title="The model that the study starts from"
          actions={<FileButton label="Choose the model" onFiles={([file]) => setGiven(file)} />}
        >
          <p class="muted">
            {given?.name ??
              "Get its file from the study's creator. It is not in the invitation, which the aggregator reads."}
          </p>
        </Card>
      )}
      {hasData && (
        <ClassificationsPicker
          study={study.file}
          among={packs.here}
          disabled={!!task.running}
          onChange={setRows}
        />
      )}
      <Card
        title={
          comparing ? "Compare the models again" : resumes ? "Resume the study" : "Your consent"
        }
      >
        <Form onSubmit={submit}>
          <TaskStatus task={check} />
          {inUse && <HowRowsAreUsed {...inUse} />}
          {resumes ? (
            <p class="muted">
              {standing.closed
                ? "This site will send no more updates. It only reads the study's log."
                : "The site catches up from the study's log, and keeps count of what it has spent."}
              {hasData && " Your rows are never stored, so choose the same file again."}
            </p>
          ) : (
            <Agreement {...{ site, terms, hasData, standing }} />
          )}
          {rows && agreed && agreed.counts !== countsOf(rows) && (
            <Notice tone="warning" title="These are not the rows that this site began with">
              It had {agreed.counts}, and this file gives {countsOf(rows)}. Check the file and how
              its labels are read.
            </Notice>
          )}
          <UseKey
            task={task}
            action={comparing ? "Compare" : resumes ? "Resume" : "Agree and join"}
          />
        </Form>
      </Card>
    </>
  );
}
