import { useEffect, useState } from "preact/hooks";
import type { Query, View } from "../../worker/results.ts";
import { family, hasCase, tab } from "../case/state.ts";
import { CaseView, Tabs } from "../case/view.tsx";
import { ShortlistRow } from "../case/worksheet.tsx";
import { GetPack } from "../data/get.tsx";
import { choice } from "../data/offers.ts";
import { count, duration, Notice, plural, Progress, Select } from "../ui/index.ts";
import { TaskStatus, useTask } from "../ui/index.ts";
import { isExample } from "./example.ts";
import { exportAs, type Format } from "./export.ts";
import { change, Filters } from "./filters.tsx";
import { begin, closingWords, openFiles } from "./open.ts";
import { closePanel, Panel } from "./panel.tsx";
import { openReport, Report, reporting } from "./report.tsx";
import "./score.css";
import { asked, cancel, clearPatient, files, meansFor, run, score, selected } from "./session.ts";
import { labNotes, status, view, warmPool, type Run } from "./session.ts";
import { Start } from "./start.tsx";
import { geneCheckWords, scoredWords, unscoredWords } from "./summary.ts";
import { Table } from "./table.tsx";

type Shown = { run: Run; view: View & { query: Query } };
type Asked = { file: File; sample: string };

function Picker(props: {
  label: string;
  names: string[];
  at: number;
  onPick: (at: number) => void;
}) {
  if (props.names.length < 2) return null;
  return (
    <label class="row">
      <span class="muted">{props.label}</span>
      <Select
        value={String(props.at)}
        options={props.names.map((name, at) => [String(at), name])}
        onChange={(at) => props.onPick(Number(at))}
      />
    </label>
  );
}

function Patient({ file, sample }: Asked) {
  // Kept while another sample is scored, so that the list keeps the keyboard's focus.
  const [known, setKnown] = useState({ file, samples: [] as string[] });
  if (run.value && run.value.samples !== known.samples)
    setKnown({ file, samples: run.value.samples });
  const samples = known.file === file ? known.samples : [];
  return (
    <div class="row patient">
      <h2>{file.name}</h2>
      {!reporting.value && <Tabs />}
      {tab.value !== "variants" ? (
        <span class="muted">Proband {family.value[0]?.sample}</span>
      ) : (
        <>
          <Picker
            label="File"
            names={files.value.map(({ name }) => name)}
            at={files.value.indexOf(file)}
            onPick={(at) => score(files.value[at] ?? file)}
          />
          {samples.length === 1 && <span class="muted">Sample {samples[0]}</span>}
          <Picker
            label="Sample"
            names={samples}
            at={Math.max(samples.indexOf(sample), 0)}
            onPick={(at) => score(file, samples[at])}
          />
        </>
      )}
      <small class="research">{isExample(file) && "Made-up genotypes. "}For research use</small>
      <button onClick={() => (!hasCase.value || confirm(closingWords)) && clearPatient()}>
        Clear patient
      </button>
    </div>
  );
}

/** How the run is going. It is apart from the table, which progress then does not redraw. */
function Status({ file, sample, means }: Asked & { means: string }) {
  const now = status.value;
  const again = <button onClick={() => score(file, sample)}>Score again</button>;
  if (now?.is === "scoring") {
    const left = now.secondsLeft === undefined ? "" : `about ${duration(now.secondsLeft)} left`;
    return (
      <Progress label={now.step ?? "Scoring"} share={now.share}>
        <span class="muted">{left}</span>
        <button onClick={cancel}>Cancel</button>
      </Progress>
    );
  }
  if (now?.is === "cancelled")
    return <Notice tone="neutral">Scoring was cancelled. {again}</Notice>;
  if (meansFor(file) !== means) {
    return (
      <Notice tone="warning">
        The pack or the model has changed since this was scored. {again}
      </Notice>
    );
  }
  const { pack, lacking = null } = choice.value ?? {};
  const getPack = lacking !== null && (
    <Notice title={`This needs a ${lacking ? `${lacking} ` : ""}reference pack`}>
      <GetPack build={lacking} />
    </Notice>
  );
  if (now?.is === "failed") {
    return (
      <>
        <Notice tone="danger" title="This could not be scored">
          {now.error} {!choice.value && again}
        </Notice>
        {pack && getPack}
      </>
    );
  }
  const summary = view.value?.summary;
  if (summary && summary.unannotated > summary.scored) return getPack;
  return pack?.info.partial ? (
    <Notice tone="warning">
      This pack is partial: many genes have no sequence in it, and their variants are not scored.
    </Notice>
  ) : null;
}

function Totals({ run: { job }, view: { summary } }: Shown) {
  const now = status.value;
  return (
    <p
      class="totals"
      role="status"
      aria-busy={now?.is !== "done"}
      data-seconds={now?.is === "done" ? now.seconds : undefined}
    >
      <strong>{scoredWords(summary)}</strong>{" "}
      <span class="muted">
        {unscoredWords(summary).join(" ")}
        {!job.pack &&
          summary.scored > 0 &&
          " Scored without a pack, which would give better scores."}
      </span>
    </p>
  );
}

function Counts({ view: { rows, uncarried } }: Shown) {
  return (
    <div class="row counts">
      <span>{plural(rows, "row")}</span>
      {uncarried > 0 && (
        <button class="quiet" onClick={() => change({ hideUncarried: false })}>
          Show {count(uncarried)} that the sample does not carry
        </button>
      )}
    </div>
  );
}

const formats: Record<Format, string> = {
  tsv: "TSV",
  vcf: "VCF",
  "vcf.gz": "VCF.gz",
  xlsx: "xlsx",
};

function Footer(shown: Shown) {
  const task = useTask();
  const [filtered, setFiltered] = useState(true);
  const all = shown.view.summary.alleles + shown.view.summary.notCarried;
  const rows = filtered ? shown.view.rows : all;
  const waiting = status.value?.is !== "done" || task.running !== undefined;
  // A filter that hides nothing is no filter, but a workbook takes its order.
  const hides = filtered && rows < all;
  const save = (format: Format) =>
    task.run(`Exporting ${plural(rows, "row")}`, (progress, signal) => {
      const query = hides || (filtered && format === "xlsx") ? shown.view.query : null;
      return exportAs(format, { run: shown.run, query, rows, progress, signal });
    });
  return (
    <>
      <TaskStatus task={task} />
      <div class="row spread">
        <Counts {...shown} />
        <div class="row">
          <Picker
            label="Export"
            names={["These rows", "All rows"]}
            at={filtered ? 0 : 1}
            onPick={(at) => setFiltered(at === 0)}
          />
          {Object.entries(formats).map(([format, name]) => (
            <button
              key={format}
              disabled={waiting || rows === 0}
              onClick={() => save(format as Format)}
            >
              {name}
            </button>
          ))}
          <button disabled={waiting} onClick={openReport}>
            Report
          </button>
        </div>
      </div>
    </>
  );
}

function Workbench(shown: Shown) {
  const missing = geneCheckWords(shown.view.genes, shown.run.job.pack !== null).join(" ");
  if (reporting.value) return <Report {...shown} />;
  return (
    <>
      <Totals {...shown} />
      <Filters columns={shown.run.columns} view={shown.view} />
      {missing && (
        <p class="missing" tabIndex={0}>
          {missing}
        </p>
      )}
      <div class="bench" onKeyDown={({ key }) => key === "Escape" && closePanel()}>
        <Table {...shown} />
        {selected.value && (
          <Panel run={shown.run} row={selected.value}>
            <ShortlistRow run={shown.run} row={selected.value} />
          </Panel>
        )}
      </div>
      <Footer {...shown} />
    </>
  );
}

export function ScoreScreen() {
  useEffect(() => void warmPool(), []);
  const task = useTask();
  const open = (dropped: File[]) => task.run("Opening", (_, signal) => openFiles(dropped, signal));
  const beginAfresh = (files: File[]) => {
    task.cancel();
    begin(files);
  };
  useEffect(() => {
    // The first screen has a place to drop files. The results take them anywhere.
    const onDrop = ({ target, dataTransfer }: DragEvent) => {
      const onResults = (target as Element).closest(".score-screen:has(.patient)");
      if (onResults && !(target as Element).closest(".drop-zone") && dataTransfer?.files.length)
        open([...dataTransfer.files]);
    };
    addEventListener("drop", onDrop, { capture: true });
    return () => removeEventListener("drop", onDrop, { capture: true });
  }, []);
  return (
    <>
      {asked.value && <Patient {...asked.value} />}
      <TaskStatus task={task} />
      {labNotes.value.length > 0 && <Notice tone="warning">{labNotes.value.join("\n")}</Notice>}
      {asked.value ? <Status {...asked.value} /> : <Start open={open} begin={beginAfresh} />}
      {asked.value && tab.value !== "variants" && <CaseView run={run.value} />}
      {tab.value === "variants" && run.value && view.value && (
        <Workbench run={run.value} view={view.value} />
      )}
    </>
  );
}
