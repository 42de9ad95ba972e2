import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Column } from "../../wasm/package/columns.ts";
import type { Result } from "../../wasm/package/results.ts";
import type { Query, View } from "../../worker/results.ts";
import { historyStep } from "../address.ts";
import { count, day, Facts, Notice, TaskStatus, useTask } from "../ui/index.ts";
import { furtherFacts } from "./columns.tsx";
import { about } from "./export.ts";
import { labNotes, onClearPatient, type Run } from "./session.ts";
import { geneCheckWords, scoredWords, unscoredWords } from "./summary.ts";
import {
  consequenceWords,
  evidenceWords,
  geneWords,
  hgvsWords,
  scoreText,
  numberText,
  valueWords,
  variantName,
} from "./words.tsx";

const mostRows = 200;
const headings = [
  "Variant",
  "Gene",
  "HGVS",
  "Consequence",
  "Genotype",
  "Frequency",
  "Score",
  "Call",
  "Other facts",
];

function Line({ result, columns }: { result: Result; columns: Column[] }) {
  const known = furtherFacts(columns, result).filter(({ inTable }) => inTable);
  const failed = result.filter !== "PASS" && result.filter;
  return (
    <tr>
      <td>
        {variantName(result, 12)}{" "}
        {result.size && (
          <small>
            to {result.end}, {count(result.size)} bases
          </small>
        )}
      </td>
      <td>{geneWords(result)}</td>
      <td>{hgvsWords(result)}</td>
      <td>
        {consequenceWords(result.consequence)} <small>{result.note}</small>
      </td>
      <td>
        {result.genotype}{" "}
        <small>
          {result.carried === "no" && "not carried"} {failed}
        </small>
      </td>
      <td>{numberText(result.population_af)}</td>
      <td>{scoreText(result.score)}</td>
      <td>
        {result.call ?? "unscored"} <small>{evidenceWords(result.evidence)}</small>
      </td>
      <td>
        {known.map((column) => (
          <div key={column.name}>
            {column.title}: {valueWords(column, result)}
          </div>
        ))}
      </td>
    </tr>
  );
}

/** Whether a report is showing. */
export const reporting = signal(false);
const step = historyStep("report", () => (reporting.value = false));
onClearPatient(() => (reporting.value = false));

export function openReport(): void {
  step.enter();
  reporting.value = true;
}

export function ReportFrame(props: {
  title: string;
  run: Run;
  ready: boolean;
  children: ComponentChildren;
}) {
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => back.current?.focus(), []);
  return (
    <article class="card report">
      <div class="row spread">
        <h2>{props.title}</h2>
        <div class="row unprinted">
          <button ref={back} onClick={step.leave}>
            Back
          </button>
          <button class="primary" disabled={!props.ready} onClick={() => print()}>
            Print
          </button>
        </div>
      </div>
      <Notice tone="warning">{props.run.provenance.notice}</Notice>
      {props.children}
    </article>
  );
}

export function Report({ run, view }: { run: Run; view: View & { query: Query } }) {
  const [results, setResults] = useState<Result[]>();
  const task = useTask();
  useEffect(() => {
    task.run("Preparing the report", async () => setResults(await run.results.rows(0, mostRows)));
  }, []);
  const facts = about(run, view.query)
    .filter(([name]) => name !== "notice")
    .map(([name, value]) => [name.replace("clinvar", "ClinVar"), value] as const);
  return (
    <ReportFrame title="Variant scores from varfed" run={run} ready={results !== undefined}>
      <Facts of={{ date: day(), sample: run.provenance.sample, ...Object.fromEntries(facts) }} />
      <p>{[scoredWords(view.summary), ...unscoredWords(view.summary)].join(" ")}</p>
      {[...labNotes.value, ...geneCheckWords(view.genes, run.job.pack !== null)].map((line) => (
        <p key={line}>{line}</p>
      ))}
      <TaskStatus task={task} />
      {results && (
        <table class="plain">
          <caption>
            {results.length < view.rows ? `The first ${results.length} of the` : "The"}{" "}
            {count(view.rows)} that pass the filters, in the table's order
          </caption>
          <thead>
            <tr>
              {headings.map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {results.map((result, at) => (
              <Line key={at} result={result} columns={run.columns} />
            ))}
          </tbody>
        </table>
      )}
    </ReportFrame>
  );
}
