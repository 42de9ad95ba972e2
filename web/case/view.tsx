// The case beside its candidates or its shortlist.
import { useState } from "preact/hooks";
import { fileStem } from "../score/export.ts";
import { closePanel, Panel } from "../score/panel.tsx";
import { openReport, reporting } from "../score/report.tsx";
import { selected, type Run } from "../score/session.ts";
import { download } from "../ui/index.ts";
import { analysis, withRanking } from "./analysis.ts";
import { Candidates } from "./candidates.tsx";
import "./case.css";
import { Family, setFamily } from "./family.tsx";
import { SaveCase } from "./file.tsx";
import { Panels } from "./panels.tsx";
import { Phenotype } from "./phenotype.tsx";
import { CaseReport } from "./report.tsx";
import { family, hasCase, shortlist, tab } from "./state.ts";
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

export function CaseView({ run }: { run: Run | null }) {
  const [saving, setSaving] = useState(false);
  const found = run && analysis.value;
  if (reporting.value && found) return <CaseReport run={run} found={found} />;
  async function exportRanking(file: File) {
    download(`${fileStem(file)}.ranked.tsv`, await withRanking((ranking) => ranking.tsv()));
  }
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
          <button
            disabled={!found}
            onClick={() => found?.files[0] && void exportRanking(found.files[0])}
          >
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
