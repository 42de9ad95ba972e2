import type { CurvePoint, Status } from "../../worker/site.ts";
import type { Terms } from "../../worker/study.ts";
import { Badge, Card, className, count, Notice, Plot, Progress } from "../ui/index.ts";
import { epsilon } from "./parts.tsx";
import { isOver } from "./session.ts";

function Presence({ status, id }: { status: Status; id: number }) {
  if (status.phase === "connecting") return <Badge>Unknown</Badge>;
  if (status.online.includes(id)) return <Badge tone="good">Online</Badge>;
  return status.missing.includes(id) ? <Badge tone="warning">Awaited</Badge> : <Badge>Away</Badge>;
}

const Members = ({ terms, status }: { terms: Terms; status?: Status }) => (
  <ul class="members" aria-label="Members" tabIndex={0}>
    {terms.members.map(({ name, hasData }, id) => (
      <li key={name}>
        <span>
          {name}
          {id === terms.self && <span class="muted"> · this site</span>}
          {!hasData && <span class="muted"> · no data</span>}
        </span>
        {status && <Presence status={status} id={id} />}
      </li>
    ))}
  </ul>
);

export function Rounds(props: { terms: Terms; status: Status; connected: boolean }) {
  const { terms, status, connected } = props;
  const { phase, round, rounds, epsilonSpent } = status;
  const finished = phase === "finished";
  const spends = terms.epsilon !== null && terms.members[terms.self]?.hasData;
  return (
    <Card title="Rounds">
      <p role="status" class="phase">
        {connected || isOver(status) ? status.message : "This site has left."}
      </p>
      {(connected || isOver(status)) && status.advice && <Notice>{status.advice}</Notice>}
      <div class="gauges">
        <Progress
          label={`Round ${count(round)} of ${finished ? count(round) : `at most ${count(rounds)}`}`}
          share={finished ? 1 : round / rounds}
        />
        {terms.epsilon !== null && spends && (
          <Progress
            label={`ε ${epsilon(epsilonSpent)} of ${terms.epsilon} spent`}
            share={epsilonSpent / terms.epsilon}
          />
        )}
      </div>
      {spends && connected && !isOver(status) && (
        <p class="muted spares">
          Spare rounds left: {count(status.spares)}. A site that reloads or leaves in the middle of
          a round can cost one. Without spares, each such loss shortens the study.
        </p>
      )}
      {terms.epsilon === null && <Notice tone="warning">This study adds no noise.</Notice>}
      {connected && status.notice && <Notice tone="neutral">{status.notice}</Notice>}
      <Members terms={terms} status={connected && !isOver(status) ? status : undefined} />
    </Card>
  );
}

export function Curve({ points, rounds }: { points: CurvePoint[]; rounds: number }) {
  const x = [...new Set(points.map(({ round }) => round))];
  const series = [...Map.groupBy(points, (point) => className(point.class))].map(
    ([label, own]) => ({
      label,
      style: "points" as const,
      values: x.map((round) => own.find((point) => point.round === round)?.auc ?? null),
    }),
  );
  const latest = series.map(({ label, values }) => `${label} ${values.at(-1)?.toFixed(3)}`);
  const lowest = Math.floor(10 * Math.min(0.8, ...points.map(({ auc }) => auc))) / 10;
  return (
    <Card title="Learning curve">
      {points.length > 0 && (
        <Plot
          description={`AUC by round. The latest: ${latest.join(", ")}.`}
          {...{ x, series, height: 170 }}
          xAxis={{ label: "Round", range: [0, rounds] }}
          yAxis={{ label: "AUC", range: [lowest, 1] }}
        />
      )}
      <p class="muted">
        How the shared model ranks this site's own rows. It is never sent.
        {points.length === 0 && " It needs a few rounds, and rows of both labels."}
      </p>
    </Card>
  );
}
