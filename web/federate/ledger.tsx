import { Card, download, FileButton, Notice, Progress, TaskStatus, useTask } from "../ui/index.ts";
import { day } from "../ui/format.ts";
import { epsilon, Form, NumberField } from "./parts.tsx";
import { changeKey, restoreLedger, setLimits, type Site } from "./site.ts";

const Reservations = ({ ledger }: Site) => (
  <table class="plain ledger">
    <thead>
      <tr>
        <th>Agreed to</th>
        <th>On</th>
        <th class="number">ε</th>
        <td />
      </tr>
    </thead>
    <tbody>
      {ledger.studies.map((study) => (
        <tr key={study.fingerprint + study.agreed}>
          <td>{study.name}</td>
          <td class="unbroken">{day(study.agreed)}</td>
          <td class="number">{study.epsilon === null ? "No noise" : epsilon(study.epsilon)}</td>
          <td class="muted">{study.epsilon !== null && (study.closed ? "spent" : "reserved")}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

/** Stays until it is answered, since a site without its ledger could spend its limit twice. */
export function AwaitedLedger({ site }: { site: Site }) {
  const task = useTask();
  if (!site.key.awaitsLedger) return null;
  const restore = ([file]: [File, ...File[]]) =>
    task.run(`Reading ${file.name}`, () => restoreLedger(site.key, file));
  const dismiss = () => task.run("Saving", () => changeKey(site.key, { awaitsLedger: false }));
  return (
    <Notice tone="warning" title="This key's ledger has not been restored">
      <div class="stack">
        <p>
          The key came from a backup. If it has been in any study, restore the ledger that was saved
          with it, so that this site knows how much privacy it has already spent.
        </p>
        <div class="row">
          <FileButton label="Restore its ledger" onFiles={restore} />
          <button onClick={dismiss}>It has never been in a study</button>
        </div>
        {task.error && <TaskStatus task={task} />}
      </div>
    </Notice>
  );
}

export function LedgerCard({ of: site }: { of: Site }) {
  const task = useTask();
  const { key, ledger } = site;
  const { leastCohort, largestEpsilon, totalEpsilon } = ledger.limits;
  const save = (field: (name: string) => string) =>
    task.run("Saving the limits", () =>
      setLimits(key, {
        leastCohort: Number(field("cohort")),
        largestEpsilon: Number(field("largest")),
        totalEpsilon: Number(field("total")),
      }),
    );
  const restore = ([file]: [File, ...File[]]) =>
    task.run(`Reading ${file.name}`, () => restoreLedger(key, file));
  const action = (
    <>
      <FileButton label="Restore a ledger" onFiles={restore} />
      {ledger.file && (
        <button onClick={() => download("ledger.json", ledger.file)}>Save the ledger</button>
      )}
    </>
  );
  return (
    <Card title="Privacy ledger" actions={action}>
      <Progress
        label={`ε ${epsilon(ledger.epsilon)} of ${epsilon(totalEpsilon)} reserved`}
        share={ledger.epsilon / totalEpsilon}
      />
      <p class="muted">
        ε bounds what members can learn about one patient: smaller is safer. Agreeing to a study
        reserves its ε, and what it does not spend comes back when it ends. The total grows more
        slowly than a sum: two studies at 3 together reveal no more than one at 4.41. Clearing this
        browser's data forgets what was spent.
      </p>
      {ledger.studies.length > 0 && <Reservations {...site} />}
      <details>
        <summary>
          Limits: ε {epsilon(largestEpsilon)} a study, and sums of at least {leastCohort} sites
        </summary>
        <Form key={ledger.file} class="row" onSubmit={save}>
          <NumberField
            label="ε a study"
            name="largest"
            initial={largestEpsilon}
            range={[0.01, 1e6]}
          />
          <NumberField label="ε in all" name="total" initial={totalEpsilon} range={[0.01, 1e6]} />
          <NumberField
            label="Fewest sites"
            name="cohort"
            initial={leastCohort}
            range={[3, 100]}
            whole
          />
          <button disabled={!!task.running}>Set the limits</button>
        </Form>
      </details>
      {task.error && <TaskStatus task={task} />}
    </Card>
  );
}
