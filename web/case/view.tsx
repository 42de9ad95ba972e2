// The case beside its candidates or its shortlist.
import { useEffect, useState } from "preact/hooks";
import type { Term } from "../../wasm/package/ranking.ts";
import { fileStem, tsvHead } from "../score/export.ts";
import { closePanel, Panel } from "../score/panel.tsx";
import { openReport, reporting } from "../score/report.tsx";
import { selected, type Run } from "../score/session.ts";
import { download } from "../ui/index.ts";
import { analysis, withRanking, type Analysis } from "./analysis.ts";
import { Candidates } from "./candidates.tsx";
import "./case.css";
import { Family, setFamily } from "./family.tsx";
import { SaveCase } from "./file.tsx";
import { Panels } from "./panels.tsx";
import { Phenotype } from "./phenotype.tsx";
import { CaseReport } from "./report.tsx";
import {
  excluded,
  family,
  hasCase,
  keepDoubtful,
  observed,
  panel,
  shortlist,
  tab,
} from "./state.ts";
import { Shortlist } from "./worksheet.tsx";

export function Tabs() {
  const listed = shortlist.value.length;
  const titles = {
    candidates:
      hasCase.value || tab.value !== "variants" ? "Candidates" : "Rank by phenotype or family",
    variants: "All variants",
    shortlist: listed > 0 ? `Shortlist (${listed})` : "Shortlist",
  };
  function show(id: typeof tab.value) {
    selected.value = null;
    tab.value = id;
    // The table may have been turned to a relative.
    if (id !== "variants" && hasCase.value) setFamily(family.value);
  }
  return (
    <div class="tabs" role="group" aria-label="Views">
      {(["candidates", "variants", "shortlist"] as const).map((id) => (
        <button key={id} aria-pressed={tab.value === id} onClick={() => show(id)}>
          {titles[id]}
        </button>
      ))}
    </div>
  );
}

/** The file says whose it is, and what the ranking was asked. */
async function exportRanking(run: Run, found: Analysis) {
  const ids = (terms: Term[]) => terms.map(({ id }) => id).join() || "none";
  const proband = found.family[0]?.sample ?? "";
  const about = {
    files: found.files.map(({ name }) => name).join(),
    family: found.family.map(({ sample, role, status }) => `${sample} (${role}, ${status})`).join(),
    observed: ids(observed.value),
    excluded: ids(excluded.value),
    panel: panel.value?.name ?? "none",
    doubtful_genotypes: keepDoubtful.value ? "included" : "set aside",
    ontology: found.ontology,
    transcripts: run.job.transcripts?.name ?? "default",
    lab: run.job.lab?.name ?? "none",
    ...run.provenance,
    sample: proband,
  };
  const name = `${fileStem(run.job.file)}${run.samples.length > 1 ? `.${proband}` : ""}.ranked.tsv`;
  download(name, [tsvHead(Object.entries(about)), await withRanking((ranking) => ranking.tsv())]);
}

export function CaseView({ run }: { run: Run | null }) {
  const [saving, setSaving] = useState(false);
  const found = run && analysis.value;
  // The keyboard would otherwise have to pass every candidate to reach the panel.
  useEffect(() => document.querySelector<HTMLElement>(".case .panel")?.focus(), [selected.value]);
  if (reporting.value && found) return <CaseReport run={run} found={found} />;
  return (
    <>
      <div class="bench case" onKeyDown={({ key }) => key === "Escape" && closePanel()}>
        {tab.value === "candidates" && (
          <div class="inputs" hidden={selected.value !== null}>
            <Phenotype />
            <Family />
            <Panels />
          </div>
        )}
        <section class="findings" aria-label="Findings" tabIndex={0}>
          {run && (tab.value === "shortlist" ? <Shortlist run={run} /> : <Candidates run={run} />)}
        </section>
        {run && selected.value && <Panel run={run} row={selected.value} />}
      </div>
      {saving && found && <SaveCase run={run} found={found} onClose={() => setSaving(false)} />}
      <div class="row spread">
        <span class="muted">Nothing of this case is stored unless you save it.</span>
        <div class="row">
          <button disabled={!found} onClick={() => found && void exportRanking(run, found)}>
            Candidates as TSV
          </button>
          <button disabled={!found} onClick={() => setSaving(true)}>
            Save the case
          </button>
          <button disabled={!found} onClick={openReport}>
            Report
          </button>
        </div>
      </div>
    </>
  );
}
