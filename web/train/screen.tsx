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

function RecipeFields({ recipe, onChange }: { recipe: Recipe; onChange: (to: Recipe) => void }) {
  const [learners, setLearners] = useState<[string, string][]>([]);
  useEffect(() => void inWorker((client) => client.training.learners()).then(setLearners), []);
  return (
    <>
      <Field label="Model's name">
        <input
          autocomplete="off"
          maxLength={60}
          value={recipe.name}
          onInput={({ currentTarget }) => onChange({ ...recipe, name: currentTarget.value })}
        />
      </Field>
      <Field label="Learner">
        <Select
          value={recipe.learner}
          options={learners.map(([name, summary]) => [name, sentence(summary)])}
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
    </>
  );
}

export function TrainScreen() {
  const task = useTask();
  const [reviewed, setReviewed] = useState<Reviewed | null>(null);
  const [recipe, setRecipe] = useState<Recipe>({ learner: "trees", folds: 5, name: "lab" });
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
          Where the rows allow it, each variant is tested by a model that saw nothing of its
          chromosome, so the figures are those to expect for other genes. The final model learns
          from every row.
        </p>
        <form onSubmit={start}>
          <fieldset class="row" disabled={busy}>
            <RecipeFields recipe={recipe} onChange={setRecipe} />
            <button class="primary" disabled={!enough}>
              Train
            </button>
          </fieldset>
        </form>
        <TaskStatus task={task} />
      </Card>
      {trained && (
        <>
          <TrainedModel trained={trained} stale={trained.given !== reviewed?.given} />
          <Performance {...trained} />
          <GroupGains plan={trained} />
        </>
      )}
    </>
  );
}
