import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Detail, Effect, Row } from "../../worker/results.ts";
import { count, Facts, Notice, plural, sentence } from "../ui/index.ts";
import { furtherFacts, Value } from "./columns.tsx";
import { Contributions, GeneFigure, TrackFigure } from "./figures.tsx";
import { latestOnly } from "./latest.ts";
import "./panel.css";
import { MissenseMapButton, ProfileFigure } from "./protein.tsx";
import { detailOf, selected, type Run } from "./session.ts";
import {
  CallBadge,
  changeWords,
  consequenceWords,
  evidenceWords,
  geneWords,
  scoreText,
  numberText,
  variantName,
} from "./words.tsx";

const Part = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="part">
    <h3>{title}</h3>
    {children}
  </div>
);

function placeInGene({
  exon,
  lastExon,
  intron,
  exonCount,
  residue,
  proteinLength,
}: Effect): string {
  const of = (total: number) => (total > 0 ? ` of ${count(total)}` : "");
  const parts = [
    exon > 0 && (lastExon > exon ? `exons ${exon} to ${lastExon}` : `exon ${exon}`) + of(exonCount),
    exon === 0 && intron > 0 && `intron ${intron}${of(exonCount - 1)}`,
    residue > 0 && lastExon <= exon && `amino acid ${count(residue)}${of(proteinLength)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function Transcripts({ effects, effectCount = 0 }: Detail) {
  return (
    <Part title="Transcripts">
      <ul class="transcripts">
        {effects.map((effect, at) => (
          <li key={at}>
            <code>
              {[effect.transcript, effect.coding].filter(Boolean).join(":")} {effect.protein}
            </code>
            <small>
              {effect.gene} · {consequenceWords(effect.consequence)}
              {at === 0 && effects.length > 1 && " · reported"}
            </small>
          </li>
        ))}
      </ul>
      {effectCount > effects.length && (
        <small>And {plural(effectCount - effects.length, "other")}.</small>
      )}
    </Part>
  );
}

function Details({ run, row, detail }: { run: Run; row: Row; detail: Detail }) {
  const { effects, gene, tracks, explanation } = detail;
  const place = effects[0] ? placeInGene(effects[0]) : "";
  return (
    <>
      {detail.reasonForCall && (
        <Part title="Why this call">
          <p class="reason">{detail.reasonForCall}</p>
        </Part>
      )}
      {(gene || place || tracks.length > 0) && (
        <Part title="Place in the gene">
          {place && <p class="place">{place}</p>}
          {gene && (
            <GeneFigure gene={gene} description={`The variant on ${row.transcript}: ${place}`} />
          )}
          {tracks.map((track) => (
            <TrackFigure key={track.name} {...track} />
          ))}
        </Part>
      )}
      {(detail.profile ?? detail.protein) && (
        <Part title="The protein">
          {detail.profile && <ProfileFigure {...detail.profile} />}
          {detail.protein && <MissenseMapButton run={run} protein={detail.protein} />}
        </Part>
      )}
      {row.model && (
        <Part title="Why this score">
          {explanation ? (
            <Contributions {...explanation} />
          ) : (
            <p class="muted">{detail.unexplained}</p>
          )}
        </Part>
      )}
      {effects.length > 0 && <Transcripts {...detail} />}
      {row.model && (
        <Part title="Scored by">
          <Facts
            of={{
              Model: `${run.job.model?.name ?? "Bundled"}, part ${row.model}`,
              Confidence: row.confidence,
              Hash: <code>{run.provenance.model}</code>,
            }}
          />
        </Part>
      )}
    </>
  );
}

export function Panel({
  run,
  row,
  children,
}: {
  run: Run;
  row: Row;
  children?: ComponentChildren;
}) {
  const [found, setFound] = useState<{ row: Row; detail?: Detail; error?: string }>();
  const load = useMemo(
    () =>
      latestOnly(async () => {
        const wanted = selected.value;
        if (!wanted) return;
        await detailOf(run, wanted).then(
          (detail) => setFound({ row: wanted, detail }),
          (error: Error) => setFound({ row: wanted, error: error.message }),
        );
      }),
    [run],
  );
  useEffect(() => void load(), [row]);
  const { detail, error } =
    found?.row.number === row.number ? found : { detail: null, error: null };
  return (
    <section class="panel" aria-label="Variant" aria-busy={!detail && !error} tabIndex={0}>
      <div class="title">
        <h2>{[geneWords(row), changeWords(row)].filter(Boolean).join(" ") || variantName(row)}</h2>
        {children}
        <button class="quiet" onClick={closePanel}>
          Close
        </button>
      </div>
      {row.note && (
        <Notice tone="warning">{row.call ? sentence(row.note) : `Not scored: ${row.note}`}.</Notice>
      )}
      <Facts
        of={{
          Variant: <code>{variantName(row, 60)}</code>,
          Consequence: consequenceWords(row.consequence),
          Call: (
            <>
              <CallBadge call={row.call} /> {row.call && `score ${scoreText(row.score)}`}
            </>
          ),
          Evidence: row.call && (evidenceWords(row.evidence) || "Neither PP3 nor BP4"),
          "Likelihood ratio": numberText(row.likelihood_ratio),
          Genotype: [
            row.genotype,
            row.carried === "no" && "not carried",
            row.depth !== null && `depth ${row.depth}`,
            row.filter,
          ]
            .filter(Boolean)
            .join(", "),
          Frequency: numberText(row.population_af) || "Not known",
          ...Object.fromEntries(
            furtherFacts(run.columns, row).map((column) => [
              column.title,
              <Value key={column.name} column={column} row={row} />,
            ]),
          ),
        }}
      />
      {error && <Notice tone="danger">{error}</Notice>}
      {detail && <Details run={run} row={row} detail={detail} />}
    </section>
  );
}

/** The focus goes back to the table, or to the candidate that opened it. */
export function closePanel(): void {
  document.querySelector<HTMLElement>("[role=grid], .candidate [aria-expanded=true]")?.focus();
  selected.value = null;
}
