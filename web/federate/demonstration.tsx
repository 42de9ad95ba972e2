// A whole study in one click. scripts/demonstration.ts is the other half.
import { signal } from "@preact/signals";
import { historyStep } from "../address.ts";
import { inWorker } from "../workers.ts";
import type { UpdateEntry } from "../../worker/site.ts";
import { Card, Notice, TaskStatus, useTask } from "../ui/index.ts";
import { Heading } from "./parts.tsx";
import { SentCard } from "./sent.tsx";
import { Session } from "./session.ts";
import type { KeptStudy } from "./store.ts";
import { AgreedTerms, Course, State } from "./study.tsx";

/** Only `./dev start` can run one, and it serves here. */
export const offersDemonstration = ["127.0.0.1", "localhost"].includes(location.hostname);

export const demonstration = signal<{ study: KeptStudy; session: Session } | undefined>(undefined);

const step = historyStep("demonstration", () => {
  demonstration.value?.session.leave();
  demonstration.value = undefined;
});

async function start(signal: AbortSignal) {
  const response = await fetch("./demonstration", { method: "POST", signal }).catch(() => null);
  if (response?.status === 500) throw new Error(await response.text());
  if (!response?.ok)
    throw new Error("The demonstration needs ./dev start to be serving this page.");
  const given = (await response.json()) as Record<"study" | "key" | "table" | "pack", string>;
  const { publicKey, read } = await inWorker(async ({ keys, studies }) => {
    const { publicKey } = await keys.describeBackup(new File([given.key], "its key"));
    return { publicKey, read: await studies.read(new File([given.study], "its study"), publicKey) };
  }, signal);
  const file = new File([given.table], "generated.tsv");
  const pack = new File(
    [Uint8Array.from(atob(given.pack), (letter) => letter.charCodeAt(0))],
    "generated.vfpack",
  );
  const joining = {
    ...{ study: given.study, key: { file: given.key, publicKey }, passphrase: "" },
    ...{ ledger: "", record: new Uint8Array(), log: new File([], "its log") },
    data: { file, pack, label: "", patient: "", ignore: [] },
    ...{ start: null, allowNoNoise: false, protectRows: false },
  };
  // Its key is used once and its rows are nobody's, so nothing outlives the session.
  let ledger = "";
  const forget = () => Promise.resolve();
  const session = new Session();
  try {
    await session.join(joining, read.terms.aggregator, {
      ledger: async (change) => void (ledger = await change(ledger)),
      step: forget,
      outcome: forget,
    });
    signal.throwIfAborted();
  } catch (error) {
    session.leave();
    throw error;
  }
  step.enter();
  demonstration.value = { study: { ...read, opened: session.began }, session };
}

export function DemonstrationCard() {
  const task = useTask();
  const run = (
    <button
      disabled={!!task.running}
      onClick={() => task.run("Starting", (_, signal) => start(signal))}
    >
      Run the demonstration
    </button>
  );
  return (
    <Card title="See a study run" actions={run}>
      <p class="muted">
        Three sites improve the bundled model on generated data, through the real aggregator, all on
        this machine. This page is one of them. Your own key and ledger are not used.
      </p>
      <TaskStatus task={task} />
    </Card>
  );
}

const OneUpdate = ({ entries }: { entries: UpdateEntry[] }) => (
  <Card title="What one update looks like to the aggregator">
    <p class="muted">
      An update is a list of numbers, with places for every gene. These are the largest in this
      site's last one. Only the last column left this page. The noise stays in the sum, to hide each
      patient from the other members. The masks come off only in the sum, and only for members.
    </p>
    <table class="plain one-update">
      <thead>
        <tr>
          <th class="number">From this site's rows</th>
          <th class="number">With noise</th>
          <th class="number">With masks, as it was sent</th>
        </tr>
      </thead>
      <tbody class="mono">
        {entries.map(({ own, noised, sent }) => (
          <tr key={sent}>
            <td class="number">{own}</td>
            <td class="number">{noised}</td>
            <td class="number">{sent}</td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);

export function DemonstrationView({ study, session }: { study: KeptStudy; session: Session }) {
  const badge = <State {...{ study, session }} />;
  return (
    <>
      <Heading title={study.terms.name} badge={badge} onBack={step.leave} />
      <Notice tone="warning" title="Generated data">
        The genes, the three sites and all their rows are made up, so that the bundled model is too
        harsh on some genes and too lenient on others. These figures say nothing about real
        variants. The aggregator, the encryption and the noise are the real ones.
      </Notice>
      <Course study={study} session={session} generated />
      {session.lastUpdate.value.length > 0 && <OneUpdate entries={session.lastUpdate.value} />}
      <SentCard terms={study.terms} items={session.live.value?.sent ?? []} />
      <AgreedTerms {...study.terms} />
    </>
  );
}
