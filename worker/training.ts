import { proxy } from "comlink";
import { openClassifications, type Classifications } from "./classifications.ts";
import { core } from "./core.ts";
import type { Bytes } from "./scoring.ts";

export interface Recipe {
  /** Empty to correct the bundled model, where the rows allow that, and else for trees. */
  learner: string;
  /** 0 for one a chromosome. */
  folds: number;
  /** What results call the model. */
  name: string;
}

/** Null where the rows lack a label. */
export type Figure = number | null;
type Figures<Name extends string> = Record<Name, Figure>;
type Curve<Name extends string> = Record<Name, Figure[]>;
type Measure = "auc" | "pr_auc" | "balanced_accuracy" | "sensitivity" | "specificity" | "mcc";

/** All rows, a class of variant, or a kind within a class, as core/evaluate/report.hpp has it. */
export interface Subset extends Figures<Measure> {
  name: string;
  class: string;
  kind: string;
  pathogenic: number;
  benign: number;
  threshold: number;
  intervals: Record<Measure, [Figure, Figure]>;
  calls: Record<"pathogenic" | "benign", Record<"damaging" | "uncertain" | "tolerated", number>>;
  cautious?: { threshold: number; coverage: number; balanced_accuracy: number } | null;
  curves?: {
    thresholds: Curve<"sensitivity" | "false_positive_rate" | "precision">;
    cautious: Curve<"threshold" | "coverage" | "balanced_accuracy">;
    calibration: Curve<"mean_score" | "pathogenic_share">;
  };
}

export interface Report {
  method: string;
  notes: string[];
  subsets: Subset[];
}

/** Held-out AUCs with every group, with one alone, or without one. */
export interface Trial extends Figures<"all" | "hard"> {
  class: string;
  group: string;
  use: "all" | "alone" | "without";
}

export interface Made {
  model: Bytes;
  hash: string;
  /** How many genes got an offset, if the model is a correction of the bundled one. */
  correctedGenes?: number;
}

/** Workers that open the same rows and recipe number their tasks and trials alike. */
async function open(given: Classifications, { learner, folds, name }: Recipe) {
  using opened = await openClassifications(given);
  const trainer = new core.Trainer(opened, learner, folds, name);
  return proxy({
    taskCount: () => trainer.taskCount(),
    task: (index: number) => trainer.task(index),
    finish(results: Bytes[]) {
      const made = trainer.finish(results) as Made & { report: string };
      return { ...made, report: JSON.parse(made.report) as Report };
    },
    trialCount: () => trainer.trialCount(),
    trial: (index: number) => JSON.parse(trainer.trial(index)) as Trial,
  });
}

export type Trainer = Awaited<ReturnType<typeof open>>;

export const training = {
  open,
  learners: () => JSON.parse(core.learners()) as [name: string, summary: string][],
  async testBundledModel(given: Classifications) {
    using opened = await openClassifications(given);
    return JSON.parse(core.testBundledModel(opened)) as Report;
  },
};
