import { useState } from "preact/hooks";
import type { Report, Subset } from "../../worker/training.ts";
import { Card, count, download, Select } from "../ui/index.ts";
import { Curves } from "./curves.tsx";
import { figure, kindName, subsetName } from "./words.ts";
import type { Trained } from "./work.ts";

/** Only figures of the very same rows are set side by side. */
const counterpart = (subset: Subset, other?: Report) =>
  other?.subsets.find(
    ({ name, pathogenic, benign }) =>
      name === subset.name && pathogenic === subset.pathogenic && benign === subset.benign,
  );

function Line({ subset, bundled }: { subset: Subset; bundled?: Report }) {
  const [low, high] = subset.intervals.auc;
  return (
    <tr class={subset.kind === "all" ? "whole" : "kind"}>
      <th scope="row">{kindName(subset)}</th>
      <td class="number">{count(subset.pathogenic)}</td>
      <td class="number">{count(subset.benign)}</td>
      <td class="number auc">{figure(subset.auc)}</td>
      <td class="muted">{subset.auc !== null && `${figure(low)} to ${figure(high)}`}</td>
      {bundled && <td class="number bundled">{figure(counterpart(subset, bundled)?.auc)}</td>}
      <td class="number precision-recall">{figure(subset.pr_auc)}</td>
      <td class="number">{figure(subset.sensitivity)}</td>
      <td class="number">{figure(subset.specificity)}</td>
    </tr>
  );
}

export function Performance({ report, bundled, model, correctedGenes }: Trained) {
  const [every, setEvery] = useState(false);
  const plotted = report.subsets.filter(({ curves, auc }) => curves && auc !== null);
  const [chosen, setChosen] = useState(plotted[0]?.name ?? "");
  const subset = plotted.find(({ name }) => name === chosen);
  const listed = report.subsets.filter(({ curves }) => every || curves);
  const save = () =>
    download(model.name.replace(/vfmodel$/, "report.json"), JSON.stringify(report));
  return (
    <>
      <Card
        title={`How it does on variants that ${correctedGenes === undefined ? "it" : "the correction"} never saw`}
        actions={
          <>
            {report.subsets.some(({ curves }) => !curves) && (
              <button class="quiet" onClick={() => setEvery(!every)}>
                {every ? "Show the totals" : "Show every consequence"}
              </button>
            )}
            <button onClick={save}>Save the figures</button>
          </>
        }
      >
        <table class="plain figures">
          <thead>
            <tr>
              <th>Variants</th>
              <th class="number">Pathogenic</th>
              <th class="number">Benign</th>
              <th class="number">AUC</th>
              <th>95% interval</th>
              {bundled && <th class="number">Bundled model's AUC</th>}
              <th class="number precision-recall">Precision-recall AUC</th>
              <th class="number">Sensitivity</th>
              <th class="number">Specificity</th>
            </tr>
          </thead>
          <tbody>
            {listed.map((one) => (
              <Line key={one.name} subset={one} bundled={bundled} />
            ))}
          </tbody>
        </table>
        <small>
          {listed.some(({ kind }) => kind !== "all") &&
            "Consequence alone nearly separates the totals, so judge a model by the indented rows. "}
          Sensitivity and specificity are at a score of {report.subsets[0]?.threshold}.
          {bundled &&
            " The bundled model learnt from ClinVar, which flatters it on any of your variants that are there."}
        </small>
      </Card>
      {subset && (
        <Card
          title="Curves and calls"
          actions={
            <label class="row">
              <span class="muted">Of these variants</span>
              <Select
                value={chosen}
                options={plotted.map((one) => [one.name, subsetName(one)])}
                onChange={setChosen}
              />
            </label>
          }
        >
          <Curves subset={subset} />
        </Card>
      )}
    </>
  );
}
