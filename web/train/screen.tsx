import { useEffect, useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { Recipe } from "../../worker/training.ts";
import { ClassificationsPicker, type Reviewed } from "../classifications/picker.tsx";
import { packs } from "../data/library.ts";
import { Card, Field, Notice, Select, sentence, TaskStatus, useTask } from "../ui/index.ts";
import { GroupGains } from "./gains.tsx";
import { Performance } from "./performance.tsx";
import { TrainedModel } from "./trained.tsx";
import "./train.css";
import { train, type Trained } from "./work.ts";

const foldChoices = [
  ["5", "5 folds of whole chromosomes"],
  ["10", "10 folds of whole chromosomes"],
  ["0", "Leave one chromosome out"],
] as const;

interface Fields {
  recipe: Recipe;
  onChange: (to: Recipe) => void;
}

function OtherLearners({ recipe, onChange }: Fields) {
  const [learners, setLearners] = useState<[string, string][]>([]);
  useEffect(() => void inWorker((client) => client.training.learners()).then(setLearners), []);
  return (
    <details>
      <summary>Other learners</summary>
      <p class="muted">
        These train from scratch, which seldom beats the bundled model with a few thousand rows.
        Each variant is tested by a model that saw nothing of its chromosome, where the rows allow
        that.
      </p>
      <div class="row">
        <Field label="Learner">
          <Select
            value={recipe.learner}
            options={[
              ["", "The usual one"],
              ...learners.map(([name, summary]) => [name, sentence(summary)] as const),
            ]}
            onChange={(learner) => onChange({ ...recipe, learner })}
          />
        </Field>
        <Field label="Cross-validation">
          <Select
            value={String(recipe.folds)}
            options={foldChoices}
            onChange={(folds) => onChange({ ...recipe, folds: Number(folds) })}
          />
        </Field>
      </div>
    </details>
  );
}

export function TrainScreen() {
  const task = useTask();
  const [reviewed, setReviewed] = useState<Reviewed | null>(null);
  const [recipe, setRecipe] = useState<Recipe>({ learner: "", folds: 5, name: "lab" });
  const [trained, setTrained] = useState<Trained>();
  const busy = task.running !== undefined;
  const enough = reviewed?.review.classes.some(({ tooFew }) => !tooFew);

  function start(event: Event) {
    event.preventDefault();
    if (!reviewed) return;
    const plan = { ...reviewed, recipe: { ...recipe, name: recipe.name.trim() } };
    setTrained(undefined);
    task.run("Training", async (...how) => setTrained(await train(plan, ...how)));
  }

  return (
    <>
      <ClassificationsPicker onChange={setReviewed} disabled={busy} />
      {!packs.active.value && !reviewed && (
        <Notice title="You have no reference pack yet">
          Without one, varfed learns from a VCF's annotations or from a table's own columns. To
          learn from positions alone, <a href="#data">add a pack</a>.
        </Notice>
      )}
      <Card title="Train a model">
        <p class="muted">
          Your classifications correct the bundled model: varfed learns which genes' missense
          variants it scores too high or too low, and leaves everything else as it is. A table of
          your own features is trained from scratch instead.
        </p>
        <form onSubmit={start}>
          <fieldset class="stack" disabled={busy}>
            <div class="row">
              <Field label="Model's name">
                <input
                  autocomplete="off"
                  maxLength={60}
                  value={recipe.name}
                  onInput={({ currentTarget }) =>
                    setRecipe({ ...recipe, name: currentTarget.value })
                  }
                />
              </Field>
              <button class="primary" disabled={!enough}>
                Train
              </button>
            </div>
            <OtherLearners recipe={recipe} onChange={setRecipe} />
          </fieldset>
        </form>
        <TaskStatus task={task} />
      </Card>
      {trained && (
        <>
          <TrainedModel trained={trained} stale={trained.given !== reviewed?.given} />
          <Performance {...trained} />
          {trained.correctedGenes === undefined && <GroupGains plan={trained} />}
        </>
      )}
    </>
  );
}
