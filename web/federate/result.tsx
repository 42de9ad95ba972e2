import type { Comparison } from "../../worker/site.ts";
import { models } from "../data/library.ts";
import { Badge, Card, className, count, download, Facts, Progress } from "../ui/index.ts";
import { TaskStatus, useTask } from "../ui/index.ts";
import { fileName } from "./parts.tsx";
import { isUsable } from "./session.ts";
import type { Outcome } from "./store.ts";

const Auc = ({ of }: { of: number | null }) => <td class="number">{of?.toFixed(3) ?? "–"}</td>;

const Comparisons = ({ of }: { of: Comparison[] }) => (
  <table class="plain comparison">
    <caption>AUC on held-out rows: 1 is a perfect ranking, and 0.5 is chance.</caption>
    <thead>
      <tr>
        <td />
        <th colSpan={4} scope="colgroup" class="over">
          On this site's rows
        </th>
        <th class="over">On all sites' rows</th>
        <td />
      </tr>
      <tr>
        <th>Variants</th>
        <th class="number">Rows</th>
        <th class="number">Study's model</th>
        <th class="number">This site alone</th>
        <th class="number">Bundled</th>
        <th class="number">Study's model</th>
        <th>Advice</th>
      </tr>
    </thead>
    <tbody>
      {of.map((row, at) => (
        <tr key={at}>
          <th scope="row">{className(row.class)}</th>
          <td class="number">{count(row.held_out_rows)}</td>
          <Auc of={row.shared} />
          <Auc of={row.own} />
          <Auc of={row.bundled} />
          <Auc of={row.all_sites} />
          <td class={row.recommended ? "recommended" : undefined}>{row.advice}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

const Correction = ({ held_out_rows: rows, bundled, shared, recommended, advice }: Comparison) => (
  <div class="comparison stack">
    <p class={recommended ? "recommended" : undefined}>{advice}</p>
    {bundled !== null && shared !== null && (
      <p>
        On this site's {count(rows)} missense rows, the AUC was <b>{bundled.toFixed(3)}</b> before
        the study and is <b>{shared.toFixed(3)}</b> after it. An AUC of 1 is a perfect ranking, and
        0.5 is chance. The study learnt from these rows too, so expect less of a gain on new ones.
      </p>
    )}
  </div>
);

function UseModel({ file, outcome }: { file: File; outcome: Outcome }) {
  const task = useTask();
  if (models.active.value?.info.hash === outcome.hash && !task.running && !task.error) {
    return <Badge tone="good">In use for scoring</Badge>;
  }
  const use = () =>
    task.run("Adding the model", async (...how) => {
      const added = models.entries.value.find(({ info }) => info.hash === outcome.hash);
      if (added) return models.choose(added);
      const entry = await models.lend(file);
      if (models.canKeep) await models.keep(entry, ...how);
    });
  const wins = outcome.comparison?.every(({ recommended }) => recommended);
  return (
    <>
      <button class={wins ? "primary" : undefined} disabled={!!task.running} onClick={use}>
        Use for scoring
      </button>
      {task.error && <TaskStatus task={task} />}
    </>
  );
}

export function Result(props: {
  name: string;
  outcome: Outcome;
  /** Whether the site's own model is being trained. */
  comparing: boolean;
  hasData: boolean;
  /** A model of generated data is not offered for patients. */
  generated?: boolean;
}) {
  const { outcome, generated } = props;
  const finished = isUsable(outcome.status);
  const [first] = outcome.comparison ?? [];
  const name = fileName(props.name, finished ? ".vfmodel" : ".unfinished.vfmodel");
  const actions = (
    <>
      <button onClick={() => download(name, outcome.model)}>Save the model</button>
      {finished && !generated && (
        <UseModel file={new File([outcome.model], name)} outcome={outcome} />
      )}
    </>
  );
  return (
    <Card title={finished ? "The study's model" : "The last good model"} actions={actions}>
      {!finished && (
        <p>It is from round {count(outcome.status.round)}, and may not be calibrated.</p>
      )}
      {props.hasData &&
        first &&
        (first.held_out === false ? (
          <Correction {...first} />
        ) : (
          <Comparisons of={outcome.comparison ?? []} />
        ))}
      {finished && props.comparing && !outcome.comparison && (
        <Progress label="Comparing the models on this site's rows" />
      )}
      <Facts
        of={{
          [finished ? "Hash, the same for every member" : "Hash"]: (
            <code class="model-hash">{outcome.hash}</code>
          ),
        }}
      />
    </Card>
  );
}
