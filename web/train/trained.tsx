import { useEffect, useRef } from "preact/hooks";
import { models } from "../data/library.ts";
import {
  Badge,
  bytes,
  Card,
  className,
  count,
  download,
  duration,
  Facts,
  Notice,
} from "../ui/index.ts";
import { sentence, TaskStatus, useTask } from "../ui/index.ts";
import type { Trained } from "./work.ts";

/** `stale` says that the classifications on the screen are no longer those that it learnt from. */
export function TrainedModel({ trained, stale }: { trained: Trained; stale: boolean }) {
  const { model, report, given, hash, correctedGenes } = trained;
  const task = useTask();
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    top.current?.focus({ preventScroll: true });
    top.current?.scrollIntoView();
  }, []);

  const entry = models.entries.value.find(({ info }) => info.hash === hash);
  const isKept = entry !== undefined && !(entry.file instanceof File);
  const inUse = entry !== undefined && entry === models.active.value;
  const use = () => (entry ? models.choose(entry) : task.run("Loading", () => models.lend(model)));
  const classes = report.subsets.filter((one) => one.kind === "all" && one.class !== "all");
  const ofColumns = !trained.review.firstVariant;
  const makesCalls = report.subsets.some(({ calls }) =>
    Object.values(calls).some(({ damaging, tolerated }) => damaging + tolerated > 0),
  );
  const scores = ofColumns
    ? "Only tables with these columns, through the command varfed evaluate. For the Score screen, train with a pack"
    : correctedGenes === undefined
      ? `${classes.map((one) => className(one.class)).join(", ")}. The bundled model scores any other variant`
      : `Every variant, as the bundled model does, with missense scores shifted in ${count(correctedGenes)} genes`;
  const keep = () =>
    task.run("Keeping", async (...how) => models.keep(entry ?? (await models.lend(model)), ...how));
  const actions = (
    <>
      {inUse && <Badge tone="good">In use on the Score screen</Badge>}
      <button disabled={ofColumns || inUse || !!task.running} onClick={use}>
        Use this model
      </button>
      {models.canKeep && !ofColumns && (
        <button disabled={isKept || !!task.running} onClick={keep}>
          {isKept ? "Kept in this browser" : "Keep in this browser"}
        </button>
      )}
      <button class="primary" onClick={() => download(model.name, model)}>
        Save the model
      </button>
    </>
  );
  return (
    <div ref={top} class="trained" tabIndex={-1}>
      <Card title={`Trained: ${model.name}`} actions={actions}>
        <TaskStatus task={task} />
        {stale && (
          <Notice tone="warning">
            The file or its choices have changed since this was trained. Train again to use them.
          </Notice>
        )}
        <Facts
          of={{
            Made: `On ${trained.day} from ${given.file.name}, in ${duration(trained.seconds)}`,
            Scores: scores,
            "Tested by": report.method.replace(/;.*/, ""),
            Hash: <code>{hash}</code>,
            Size: bytes(model.size),
          }}
        />
        {!makesCalls && (
          <Notice tone="warning">
            These rows are too few, or too hard to tell apart, to back a call. The model will score
            variants, and call every one uncertain.
          </Notice>
        )}
        {report.notes.length > 0 && (
          <Notice tone="warning">{report.notes.map(sentence).join("\n")}</Notice>
        )}
        <small>
          The model is gone when this page closes, unless you save or keep it. It is made from your
          rows without noise, so share it as carefully as you would them.
        </small>
      </Card>
    </div>
  );
}
