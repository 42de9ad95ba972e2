import type { Term } from "../../wasm/package/ranking.ts";
import { choice } from "../data/offers.ts";
import { ReportFrame } from "../score/report.tsx";
import { labNotes, view, type Run } from "../score/session.ts";
import { unscoredWords } from "../score/summary.ts";
import { day, Facts, Lines, Notice } from "../ui/index.ts";
import { versionsOf, type Analysis } from "./analysis.ts";
import { panelGaps } from "./candidates.tsx";
import { conclusion, excluded, observed, panel, readingNotes, reference } from "./state.ts";
import { shortlist, type Finding } from "./state.ts";
import { alleleName, inheritanceWords, resultOf } from "./words.tsx";
import { FindingHead, useCriteria } from "./worksheet.tsx";

const termWords = (terms: Term[]) => terms.map(({ id, name }) => `${name} (${id})`).join("; ");

function Findings({ run }: { run: Run }) {
  const all = useCriteria();
  const reasonFor = (code: string, { allele }: Finding) =>
    allele.criteria.find((one) => one.code === code && one.supported)?.reason ??
    `${all.find((one) => one.code === code)?.description} (the analyst's own evidence)`;
  if (shortlist.value.length === 0) return <p>No variant has been shortlisted.</p>;
  return shortlist.value.map((finding) => (
    <section key={finding.allele.key} class="finding">
      <FindingHead finding={finding} run={run} />
      <Facts
        of={{
          ...Object.fromEntries(
            all
              .flatMap(({ code }) => finding.accepted.filter((one) => one.code === code))
              .map(({ code, strength }) => [`${code}, ${strength}`, reasonFor(code, finding)]),
          ),
          Comment: finding.comment,
        }}
      />
    </section>
  ));
}

function Best({ best }: Analysis) {
  return (
    <table class="plain">
      <thead>
        <tr>
          {["Rank", "Gene", "Variant", "Disease", "Inheritance"].map((title) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {best.map(({ rank, gene, disease, inheritance, alleles }) => (
          <tr key={rank}>
            <td>{rank}</td>
            <td>{gene}</td>
            <td>{alleles.map((allele) => alleleName(resultOf(allele, gene))).join(" and ")}</td>
            <td>{disease?.name ?? "None known"}</td>
            <td>{inheritanceWords(inheritance)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function CaseReport({ run, found }: { run: Run; found: Analysis }) {
  const unscored = view.value ? unscoredWords(view.value.summary) : [];
  const gaps = [
    ...unscored.map((line) => `${run.provenance.sample} in ${run.job.file.name}: ${line}`),
    ...(choice.value?.pack?.info.partial
      ? ["The pack is partial: many genes have no sequence in it."]
      : []),
    ...labNotes.value,
    ...panelGaps(found),
    ...found.notes,
    ...readingNotes.value,
    "Only the variants in these files were searched. They do not show which regions had too few reads.",
  ];
  return (
    <ReportFrame title={`Case report${reference.value && `: ${reference.value}`}`} run={run} ready>
      <Facts
        of={{
          Date: day(),
          Proband: found.family[0]?.sample,
          Files: found.files.map(({ name }) => name).join(", "),
          Observed: termWords(observed.value) || "No signs were given",
          "Looked for, and absent": termWords(excluded.value),
          Conclusion: conclusion.value,
        }}
      />
      {found.warnings.length > 0 && (
        <Notice tone="warning" title="Check the samples">
          <Lines of={found.warnings} />
        </Notice>
      )}
      <h3 class="heading">Shortlisted variants</h3>
      <Findings run={run} />
      <h3 class="heading">The best candidates</h3>
      <Best {...found} />
      <h3 class="heading">What was searched</h3>
      <Lines of={found.summary} />
      {panel.value && <p class="muted">{panel.value.genes.join(", ")}</p>}
      <h3 class="heading">What could not be analysed</h3>
      <Lines of={gaps} />
      <h3 class="heading">Versions</h3>
      <Facts
        of={{
          ...versionsOf(run),
          "Human Phenotype Ontology": found.ontology,
          Classification: "ACMG/AMP criteria (Richards 2015), as points (Tavtigian 2020)",
        }}
      />
    </ReportFrame>
  );
}
