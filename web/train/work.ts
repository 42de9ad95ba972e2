// Shares the folds of a training, or the trials of its feature groups, among workers.
import type { Remote } from "comlink";
import { day } from "../ui/format.ts";
import { inWorker, inWorkers, poolSize } from "../workers.ts";
import type { Made, Recipe, Report, Trainer } from "../../worker/training.ts";
import type { Reviewed } from "../classifications/picker.tsx";

export interface Plan extends Reviewed {
  recipe: Recipe;
}

export interface Trained extends Plan, Omit<Made, "model"> {
  model: File;
  report: Report;
  /** The bundled model on the same rows, where it can score them. */
  bundled?: Report;
  day: string;
  seconds: number;
}

type Progress = (share: number) => void;
type Trainers = [Remote<Trainer>, ...Remote<Trainer>[]];

/** Each worker holds every row several times over, so a very large file gets fewer of them. */
function workersFor({ classes }: Reviewed["review"]) {
  const [bytesPerValue, bytesPerRow, bytesForAll] = [16, 400, 2e9];
  const bytesForOne = classes.reduce(
    (sum, { pathogenic, benign, features }) =>
      sum + (pathogenic + benign) * (features * bytesPerValue + bytesPerRow),
    0,
  );
  return Math.max(Math.min(Math.floor(bytesForAll / bytesForOne), poolSize), 1);
}

/** Each worker reads the rows for itself, so none is copied through the page. */
const withTrainers = <Result>(
  { given, review, recipe }: Plan,
  use: (trainers: Trainers) => Promise<Result>,
  signal: AbortSignal,
) =>
  inWorkers(
    // A correction is too quick to share out.
    !recipe.learner && review.firstVariant ? 1 : workersFor(review),
    async (clients) => {
      const opening = clients.map((client) => client.training.open(given, recipe));
      return use((await Promise.all(opening)) as Trainers);
    },
    signal,
  );

/** The results of `count` pieces of work in their order. Whichever worker is free takes the next. */
async function shareOut<Result>(
  trainers: Trainers,
  count: number,
  work: (trainer: Remote<Trainer>, index: number) => Promise<Result>,
  progress: Progress,
) {
  const results = new Array<Result>(count);
  let [next, done] = [0, 0];
  progress(0);
  await Promise.all(
    trainers.map(async (trainer) => {
      for (let index = next++; index < count; index = next++) {
        results[index] = await work(trainer, index);
        progress(++done / count);
      }
    }),
  );
  return results;
}

export async function train(plan: Plan, progress: Progress, signal: AbortSignal): Promise<Trained> {
  const started = performance.now();
  const { model, ...found } = await withTrainers(
    plan,
    async (trainers) => {
      const count = await trainers[0].taskCount();
      return trainers[0].finish(await shareOut(trainers, count, (t, at) => t.task(at), progress));
    },
    signal,
  );
  // It fails for a table of the lab's own features, which the bundled model does not take.
  const bundled = await inWorker(
    (client) => client.training.testBundledModel(plan.given),
    signal,
  ).catch(() => void signal.throwIfAborted());
  return {
    ...plan,
    model: new File([model], `${plan.recipe.name || "trained"}.vfmodel`),
    ...found,
    bundled,
    day: day(),
    seconds: (performance.now() - started) / 1000,
  };
}

export const tryGroups = (plan: Plan, progress: Progress, signal: AbortSignal) =>
  withTrainers(
    plan,
    async (trainers) =>
      shareOut(trainers, await trainers[0].trialCount(), (t, at) => t.trial(at), progress),
    signal,
  );
