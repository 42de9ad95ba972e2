import { useEffect, useState } from "preact/hooks";
import type { Trial } from "../../worker/training.ts";
import { Card, className, groupName, signed, SignedBar } from "../ui/index.ts";
import { TaskStatus, useTask } from "../ui/index.ts";
import { figure, hardRows } from "./words.ts";
import { tryGroups, type Plan } from "./work.ts";

/** A change in AUC of this size fills half the bar's cell, unless some change is larger. */
const leastScale = 0.05;

function ClassGains(props: { name: string; trials: Trial[]; columns: string[] }) {
  const { name, trials, columns } = props;
  const whole = trials.find(({ use }) => use === "all");
  const rows = hardRows[name] && whole?.hard !== null ? "hard" : "all";
  const auc = (use: Trial["use"], group: string) =>
    trials.find((trial) => trial.use === use && trial.group === group)?.[rows] ?? NaN;
  const groups = trials
    .filter(({ use }) => use === "alone")
    .map(({ group }) => ({ group, gain: auc("all", "") - auc("without", group) }))
    .sort((a, b) => b.gain - a.gain);
  const scale = Math.max(leastScale, ...groups.map(({ gain }) => Math.abs(gain)));
  return (
    <table class="plain gains">
      <caption>
        <strong>
          {className(name)}
          {rows === "hard" && `: ${hardRows[name]?.toLowerCase()}`}
        </strong>
        <div class="muted">AUC {figure(auc("all", ""))} with every group</div>
      </caption>
      <thead>
        <tr>
          <th>Group</th>
          <th class="number">Alone</th>
          <th colSpan={2} class="number">
            Added to the rest
          </th>
        </tr>
      </thead>
      <tbody>
        {groups.map(({ group, gain }) => (
          <tr key={group}>
            <th scope="row">{groupName(group, columns)}</th>
            <td class="number">{figure(auc("alone", group))}</td>
            <SignedBar share={gain / scale} />
            <td class="number">{signed(gain, 3)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function GroupGains({ plan }: { plan: Plan }) {
  const task = useTask();
  const [trials, setTrials] = useState<Trial[]>();
  const measure = () =>
    task.run("Trying each group", async (...how) => setTrials(await tryGroups(plan, ...how)));
  useEffect(measure, []);
  const classes = [...new Set(trials?.map((trial) => trial.class))];
  return (
    <Card
      title="What each feature group adds"
      actions={!trials && !task.running && <button onClick={measure}>Measure it</button>}
    >
      <TaskStatus task={task} />
      {trials?.length === 0 && <p class="muted">This model has only one group.</p>}
      <div class="columns">
        {classes.map((name) => (
          <ClassGains
            key={name}
            name={name}
            columns={plan.review.columns}
            trials={trials?.filter((t) => t.class === name) ?? []}
          />
        ))}
      </div>
      <small>
        The AUC with the group alone, and how much it falls when only that group is left out. Groups
        that say the same thing hide each other's worth. These trials hold out two folds, for speed,
        so their AUCs run lower than those above, and small differences are chance.
      </small>
    </Card>
  );
}
