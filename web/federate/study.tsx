import { useEffect, useState } from "preact/hooks";
import type { Phase, Sent } from "../../worker/site.ts";
import type { Standing, Terms } from "../../worker/study.ts";
import { Badge, Card, download, Notice, sentence, TaskStatus, useTask } from "../ui/index.ts";
import type { Tone } from "../ui/index.ts";
import { Joining, TermsInWords } from "./consent.tsx";
import { AwaitedLedger } from "./ledger.tsx";
import { fileName, Heading } from "./parts.tsx";
import { Curve, Rounds } from "./progress.tsx";
import { Result } from "./result.tsx";
import { SentCard } from "./sent.tsx";
import { isOver, isUsable, type Session } from "./session.ts";
import { logOf, pathOf, removeStudy, sessions, standingIn, withdraw, type Site } from "./site.ts";
import { store, type KeptStudy } from "./store.ts";

interface Shown {
  study: KeptStudy;
  session?: Session;
}

const tones: Partial<Record<Phase, Tone>> = {
  finished: "good",
  stopped: "danger",
  waiting: "warning",
};

export function State({ study, session }: Shown) {
  const status = session?.live.value?.status ?? study.outcome?.status;
  if (status?.phase === "stopped" && isUsable(status))
    return <Badge tone="good">Ended early</Badge>;
  if (status && (session?.running.value || isOver(status))) {
    return <Badge tone={tones[status.phase] ?? "info"}>{sentence(status.phase)}</Badge>;
  }
  return study.agreed ? <Badge tone="warning">Not connected</Badge> : <Badge>Invited</Badge>;
}

/** How far a study has come, and what came of it. */
export function Course({ study, session, generated }: Shown & { generated?: boolean }) {
  const { terms } = study;
  const running = session?.running.value ?? false;
  const outcome = session?.outcome.value ?? (running ? undefined : study.outcome);
  const { status, curve = [] } = session?.live.value ?? outcome ?? {};
  const hasData = terms.members[terms.self]?.hasData ?? false;
  return (
    <>
      {session?.error.value && (
        <Notice tone="danger" title="This site has left the study">
          {session.error.value}
        </Notice>
      )}
      {status && (
        <div class="columns">
          <Rounds terms={terms} status={status} connected={running} />
          {hasData && <Curve points={curve} rounds={status.rounds} />}
        </div>
      )}
      {outcome && (
        <Result name={terms.name} comparing={running} {...{ outcome, hasData, generated }} />
      )}
    </>
  );
}

export const AgreedTerms = (terms: Terms) => (
  <details class="card agreed-terms">
    <summary>
      The terms, with the fingerprint <code>{terms.fingerprint}</code>
    </summary>
    <TermsInWords {...terms} />
  </details>
);

/** What joining would do to the ledger, while that is `wanted`. `refusal` is what forbids it. */
function useStanding({ key, ledger }: Site, study: KeptStudy, wanted: boolean) {
  const task = useTask();
  const [standing, setStanding] = useState<Standing>();
  useEffect(() => {
    if (!wanted) return setStanding(undefined);
    task.run("Checking the ledger", async (_, signal) =>
      setStanding(
        await standingIn(key, study.file, await store.record(pathOf(key, study)), signal),
      ),
    );
  }, [ledger.file, study.file, wanted]);
  return wanted ? { standing: task.error ? undefined : standing, refusal: task.error } : {};
}

export function StudyView(props: {
  site: Site;
  study: KeptStudy;
  created: boolean;
  onBack: () => void;
}) {
  const { site, study, onBack } = props;
  const { terms } = study;
  const task = useTask();
  const session = sessions.value[terms.fingerprint];
  const running = session?.running.value;
  const outcome = session?.outcome.value ?? study.outcome;
  const hasData = terms.members[terms.self]?.hasData;
  const complete = outcome && isUsable(outcome.status) && (!hasData || outcome.comparison);
  const { standing, refusal } = useStanding(site, study, !running && !complete);
  const invitation = fileName(terms.name, ".json");

  const [hasLog, setHasLog] = useState(false);
  useEffect(
    () => void store.logPieces(pathOf(site.key, study)).then((pieces) => setHasLog(pieces > 0)),
    [running],
  );

  const [earlier, setEarlier] = useState<{ session?: Session; sent: Sent[] }>();
  useEffect(() => {
    task.run("Reading the records", async () => {
      const sent = await store.sentBefore(pathOf(site.key, study), session?.began ?? Infinity);
      setEarlier({ session, sent });
    });
  }, [session]);
  const sent = earlier && [...earlier.sent, ...(earlier.session?.live.value?.sent ?? [])];

  const remove = () => {
    const loss = study.outcome ? ", with its model" : "";
    if (confirm(`Remove ${terms.name} from this list${loss}? What it spent stays in the ledger.`)) {
      task.run("Removing the study", () => removeStudy(site.key, study));
    }
  };

  const leaveForGood = () => {
    if (confirm(`Withdraw from ${terms.name}? This site can never send to it again.`)) {
      task.run("Withdrawing", () => withdraw(site.key, study));
    }
  };
  const saveLog = () =>
    task.run("Saving the log", async () =>
      download(fileName(terms.name, ".vflog"), await logOf(site.key, study)),
    );

  return (
    <>
      <Heading
        stage={session}
        title={terms.name}
        badge={<State {...{ study, session }} />}
        onBack={onBack}
      >
        <button onClick={() => download(invitation, study.file)}>Save the invitation</button>
        {hasLog && <button onClick={saveLog}>Save the log</button>}
        {standing?.resumes && !standing.closed && (
          <button onClick={leaveForGood}>Withdraw and release the budget</button>
        )}
        <button onClick={running ? () => session.leave() : remove}>
          {running ? "Leave" : "Remove"}
        </button>
      </Heading>
      {task.error && <TaskStatus task={task} />}
      {refusal && (
        <Notice tone="danger" title="This site cannot join this study">
          {refusal}
        </Notice>
      )}
      {standing && <AwaitedLedger site={site} />}
      {props.created && !study.agreed && (
        <Notice title="The study is signed">
          Save the invitation, which holds no secret in the clear, and send it to every member.
          Whoever runs the aggregator needs it too, for <code>varfed aggregate {invitation}</code>.
        </Notice>
      )}
      {!study.agreed && (
        <Card title="Read the terms. Nothing is sent until you agree">
          <TermsInWords {...terms} />
        </Card>
      )}
      <Course study={study} session={session} />
      {standing && <Joining {...{ site, study, standing }} />}
      {study.agreed && sent && <SentCard terms={terms} items={sent} />}
      {study.agreed && <AgreedTerms {...terms} />}
    </>
  );
}
