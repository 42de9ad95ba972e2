import { useEffect, useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { Terms } from "../../worker/study.ts";
import { ClassificationsPicker, type Reviewed } from "../classifications/picker.tsx";
import { packs } from "../data/library.ts";
import { Card, count, Notice, useTask } from "../ui/index.ts";
import { epsilon, Form, UseKey } from "./parts.tsx";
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

/** The pack to read this site's rows with: null if the study has none, undefined if it is lacking. */
function packFor({ packs: wanted }: Terms) {
  if (wanted.length === 0) return null;
  return [packs.active.value, ...packs.entries.value].find(
    (pack) => pack && wanted.some(({ fingerprint }) => fingerprint === pack.info.fingerprint),
  );
}

/** The ledger's total once the study is in it. `refusal` is what forbids that. */
function useReservation({ ledger }: Site, { file }: KeptStudy, hasData: boolean) {
  const task = useTask();
  const [total, setTotal] = useState<number>();
  useEffect(() => {
    if (!hasData) return;
    task.run("Checking the ledger", (_, signal) =>
      inWorker(async ({ ledgers }) => {
        const after = await ledgers.describe(await ledgers.withStudy(ledger.file, file, true));
        setTotal(after.epsilon);
      }, signal),
    );
  }, [ledger.file, file]);
  return { total, refusal: task.error };
}

function Agreement(props: { site: Site; terms: Terms; hasData: boolean; total?: number }) {
  const { site, terms, hasData, total } = props;
  return (
    <>
      <div>
        <p class="muted">The study's fingerprint</p>
        <p class="fingerprint mono">{terms.fingerprint}</p>
      </div>
      {hasData && terms.epsilon !== null && total !== undefined && (
        <p class="reservation">
          Agreeing reserves ε = {terms.epsilon} for good. This site's ledger will then hold{" "}
          {epsilon(total)} of its {epsilon(site.ledger.limits.totalEpsilon)}.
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

function countsOf({ review: { classes } }: Reviewed) {
  const total = (label: "pathogenic" | "benign") =>
    `${count(classes.reduce((sum, each) => sum + each[label], 0))} ${label}`;
  return `${total("pathogenic")} and ${total("benign")} rows`;
}

/** Asks for the rows, the consent if it has not been given, and the passphrase. */
export function Joining({ site, study }: { site: Site; study: KeptStudy }) {
  const task = useTask();
  const [rows, setRows] = useState<Reviewed | null>(null);
  const { terms, agreed } = study;
  const hasData = terms.members[terms.self]?.hasData ?? false;
  const { total, refusal } = useReservation(site, study, hasData);
  const pack = packFor(terms);

  const submit = (field: (name: string) => string) =>
    task.run("Opening the key and reading the rows", async (_, signal) => {
      const data = rows && {
        given: rows.given,
        patient: rows.review.patient,
        counts: countsOf(rows),
      };
      if (hasData && !data) throw new Error("Choose your classifications first.");
      if (agreed?.patient && !data?.patient) {
        throw new Error(
          `This site has protected each patient by the column ${agreed.patient}. Choose the patient column again.`,
        );
      }
      const consent = { passphrase: field("passphrase"), data, leaveForNoNoise: !!field("exact") };
      await join(site.key, study, consent, signal);
    });

  if (refusal) {
    return (
      <Notice tone="danger" title="This site cannot join this study">
        {refusal}
      </Notice>
    );
  }
  if (hasData && pack === undefined) {
    const wanted = terms.packs.map(({ build, fingerprint }) => `the ${build} pack ${fingerprint}`);
    return (
      <Notice tone="warning" title="This study needs a pack that is not here">
        Ask its creator for {wanted.join(" or ")}, and add it under <a href="#data">Data</a>.
      </Notice>
    );
  }
  return (
    <>
      {hasData && (
        <ClassificationsPicker
          study={study.file}
          pack={pack}
          disabled={!!task.running}
          onChange={setRows}
        />
      )}
      <Card title={agreed ? "Resume the study" : "Your consent"}>
        <Form onSubmit={submit}>
          {agreed ? (
            <p class="muted">
              The site catches up from the study's log, and keeps count of what it has spent.
              {hasData && " Your rows are never stored, so choose the same file again."}
            </p>
          ) : (
            <Agreement {...{ site, terms, hasData, total }} />
          )}
          {rows && agreed && agreed.counts !== countsOf(rows) && (
            <Notice tone="warning" title="These are not the rows that this site began with">
              It had {agreed.counts}, and this file gives {countsOf(rows)}. Check the file and how
              its labels are read.
            </Notice>
          )}
          {rows && terms.epsilon !== null && (
            <p>
              {rows.review.patient
                ? `The noise protects each patient's rows together, by the column ${rows.review.patient}.`
                : "No patient column is chosen, so the noise protects each row by itself."}
            </p>
          )}
          <UseKey task={task} action={agreed ? "Resume" : "Agree and join"} />
        </Form>
      </Card>
    </>
  );
}
