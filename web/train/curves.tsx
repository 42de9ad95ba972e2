import type { ComponentProps } from "preact";
import type { Figure, Subset } from "../../worker/training.ts";
import { count, Plot } from "../ui/index.ts";
import { figure, percent } from "./words.ts";

const unit = (label: string) => ({ label, range: [0, 1] as [number, number] });
const numbers = (values: Figure[]) => values.map((value) => value ?? 0);

function Curve({ title, ...plot }: { title: string } & ComponentProps<typeof Plot>) {
  return (
    <figure>
      <h3>{title}</h3>
      <Plot {...plot} description={`${title}. ${plot.description}`} />
      <figcaption>{plot.description}</figcaption>
    </figure>
  );
}

const Calls = ({ calls }: Subset) => (
  <table class="plain calls">
    <thead>
      <tr>
        <th>Your classification</th>
        <th class="number">Called damaging</th>
        <th class="number">Uncertain</th>
        <th class="number">Tolerated</th>
      </tr>
    </thead>
    <tbody>
      {Object.entries({ Pathogenic: calls.pathogenic, Benign: calls.benign }).map(([name, of]) => (
        <tr key={name}>
          <th scope="row">{name}</th>
          <td class="number">{count(of.damaging)}</td>
          <td class="number">{count(of.uncertain)}</td>
          <td class="number">{count(of.tolerated)}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

export function Curves({ subset }: { subset: Subset }) {
  if (!subset.curves) return null;
  const { thresholds, calibration, cautious } = subset.curves;
  const share = subset.pathogenic / (subset.pathogenic + subset.benign);
  const falsePositives = numbers(thresholds.false_positive_rate);
  const meanScores = [0, ...numbers(calibration.mean_score), 1];
  const sure = subset.cautious;
  return (
    <>
      <div class="curves">
        <Curve
          title="ROC"
          description={`The area under it is ${figure(subset.auc)}. The dashed line is chance.`}
          x={falsePositives}
          xAxis={unit("False positive rate")}
          yAxis={unit("Sensitivity")}
          series={[
            { label: "Model", values: thresholds.sensitivity },
            { label: "Chance", style: "guide", values: falsePositives },
          ]}
        />
        <Curve
          title="Precision and recall"
          description={`The area under it is ${figure(subset.pr_auc)}. The dashed line is chance, ${figure(share)}.`}
          x={numbers(thresholds.sensitivity)}
          xAxis={unit("Recall")}
          yAxis={unit("Precision")}
          series={[
            { label: "Model", values: thresholds.precision },
            { label: "Chance", style: "guide", values: thresholds.precision.map(() => share) },
          ]}
        />
        <Curve
          title="Calibration"
          description="Each point is a tenth of the range of scores. On the diagonal, a score is the share of such variants that are pathogenic."
          x={meanScores}
          xAxis={unit("Mean score")}
          yAxis={unit("Share pathogenic")}
          series={[
            {
              label: "Model",
              style: "points",
              values: [null, ...calibration.pathogenic_share, null],
            },
            { label: "Ideal", style: "guide", values: meanScores },
          ]}
        />
        <Curve
          title="Cautious classification"
          description={
            sure
              ? `At a confidence of ${sure.threshold}, ${percent(sure.coverage)} of variants are classified, with a balanced accuracy of ${figure(sure.balanced_accuracy)}.`
              : "No confidence gives a balanced accuracy of 0.98 on these variants."
          }
          x={numbers(cautious.threshold)}
          xAxis={{ label: "Least confidence", range: [0.5, 1] }}
          yAxis={unit("Share")}
          series={[
            { label: "Accuracy", values: cautious.balanced_accuracy },
            { label: "Classified", values: cautious.coverage },
          ]}
        />
      </div>
      <Calls {...subset} />
    </>
  );
}
