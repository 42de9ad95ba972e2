// The card of the profile model, in Markdown.
import { readFileSync } from "node:fs";

import { byKind, callShares, count, percent, type Trained } from "./card.ts";
import { missenseTable } from "./protein_changes.ts";
import { settingsOf, tuningChromosomes } from "./recipes.ts";
import { columnsOf, data, markdownTable, readTable, varfed, work } from "./workshop.ts";

interface Row {
  chrom: string;
  gene: string;
  pathogenic: boolean;
  score: number;
  /** REVEL's, CADD's and PrimateAI's, where they are known. */
  peers?: number[];
}

/** The chance that a pathogenic row outscores a benign one, with ties as halves. */
function auc(rows: Row[], scoreOf = (row: Row) => row.score): number {
  const ties = [...Map.groupBy(rows, scoreOf)].sort(([a], [b]) => a - b);
  let [wins, benignBelow] = [0, 0];
  for (const [, tied] of ties) {
    const benign = tied.filter((row) => !row.pathogenic).length;
    wins += (tied.length - benign) * (benignBelow + benign / 2);
    benignBelow += benign;
  }
  return wins / benignBelow / (rows.length - benignBelow);
}

function aucWithinGenes(rows: Row[]): string {
  const hasTen = (gene: Row[], label: boolean) =>
    gene.filter((row) => row.pathogenic === label).length >= 10;
  const genes = [...Map.groupBy(rows, (row) => row.gene).values()].filter(
    (gene) => hasTen(gene, true) && hasTen(gene, false),
  );
  const mean = genes.reduce((sum, gene) => sum + auc(gene), 0) / genes.length;
  return `${mean.toFixed(3)} (${count(genes.length)} genes)`;
}

function sensitivity(rows: Row[]): string {
  const benign = rows.filter((row) => !row.pathogenic).sort((a, b) => b.score - a.score);
  const threshold = benign[Math.floor(0.025 * benign.length)]?.score ?? 1;
  const pathogenic = rows.filter((row) => row.pathogenic);
  return percent(pathogenic.filter((row) => row.score > threshold).length, pathogenic.length);
}

function heldOutRows(predictions: string): Row[] {
  const peerNames = ["variation_id", "peer_revel", "peer_cadd", "peer_primateai"];
  const peers = new Map(
    columnsOf(readTable("protein/peer_scores.tsv.gz"), ...peerNames)
      .map(([id, ...scores]) => [id, scores.map(Number)] as const)
      .filter(([, scores]) => !scores.some(Number.isNaN)),
  );
  const scores = columnsOf(readFileSync(predictions, "utf8"), "score");
  return columnsOf(readTable(missenseTable), "chrom", "gene", "label", "variation_id")
    .map(([chrom = "", gene = "", label, id], row) => ({
      ...{ chrom, gene, pathogenic: label === "1" },
      ...{ score: Number(scores[row]?.[0]), peers: peers.get(id) },
    }))
    .filter((row) => !Number.isNaN(row.score));
}

function accuracy(all: Row[]): string {
  const sets = [all.filter((row) => !tuningChromosomes.includes(row.chrom)), all];
  const shared = (rows: Row[]) => rows.filter((row) => row.peers);
  const peer = (place: number) => (rows: Row[]) =>
    auc(shared(rows), (row) => row.peers?.[place] ?? 0).toFixed(3);
  const figures: Record<string, (rows: Row[]) => string> = {
    Variants: (rows) => count(rows.length),
    AUC: (rows) => auc(rows).toFixed(3),
    "Mean AUC within genes that have ten of each label": aucWithinGenes,
    "Pathogenic variants found, at 2.5% of benign ones": sensitivity,
    "Variants that have other tools' scores": (rows) => count(shared(rows).length),
    "… varfed's AUC": (rows) => auc(shared(rows)).toFixed(3),
    "… REVEL's, which was trained on some of them": peer(0),
    "… CADD's": peer(1),
    "… PrimateAI's": peer(2),
  };
  return markdownTable(
    ["Missense", "Chromosomes not used to choose settings", "All chromosomes"],
    Object.entries(figures).map(([name, figure]) => [name, ...sets.map(figure)]),
  );
}

const people = { NA12878: "European", NA19240: "Yoruba", HG01112: "Colombian" };

function falseCalls(model: Trained, pack: string): string {
  const allele = ["chrom", "pos", "ref", "alt"];
  const trained = new Set(columnsOf(readTable(missenseTable), ...allele).map(String));
  const rows = Object.entries(people).map(([person, ancestry]) => {
    const file = data(`exome/${person}.exome.vcf.gz`);
    const scored = varfed("score", file, "--pack", pack, "--model", model.path);
    const missense = columnsOf(scored, "call", "consequence", "model", ...allele).filter(
      ([, terms]) => terms?.startsWith("missense"),
    );
    const own = missense.filter(([, , submodel]) => submodel === "coding/profile");
    const fresh = own.filter((row) => !trained.has(String(row.slice(3)).replace("chr", "")));
    const damaging = (calls: string[][]) => {
      const called = calls.filter(([call]) => call === "damaging").length;
      return `${count(called)} of ${count(calls.length)} (${percent(called, calls.length)})`;
    };
    return [person, ancestry, percent(own.length, missense.length), damaging(own), damaging(fresh)];
  });
  const header = ["Exome", "Ancestry", "Scored by this model", "Called damaging"];
  return markdownTable([...header, "The same, of those not trained on"], rows);
}

/** What `varfed train` said of its offsets. */
function geneGain({ recipe }: Trained): string {
  const report = readFileSync(work(`${recipe.level}.json`), "utf8");
  return (JSON.parse(report) as { notes: string[] }).notes.at(-1)?.replaceAll(". ", ".\n") ?? "";
}

export function missenseCard(model: Trained, predictions: string, exomePack: string): string {
  const inFrame = model.subsets.find((subset) => subset.class === "indel");
  const interval = inFrame?.intervals.auc.map((end) => end.toFixed(2)).join("–");
  const calls = (label: "pathogenic" | "benign") =>
    byKind(["coding", "indel"], [model], (subset) => callShares(subset, label));
  return `# Missense and in-frame changes

**For research use.** \`./dev models\` writes this card. Read it with
[the method and the limits](../README.md).

The \`profile\` model judges a change to a protein by what other mammals, Swiss-Prot's proteins and the
protein's human relatives have at that residue and around it. It reads no bases, so a change gets the
same score from a pack, from annotations and from its name alone, except at the edge of an exon.

Its [feature groups](../../research/features.md) are \`${model.recipe.groups.replaceAll(",", "`, `")}\`. Its boosted
trees have ${settingsOf(model.recipe, "coding").join(", ")} for missense
variants, and ${settingsOf(model.recipe, "indel").join(", ")} for in-frame indels.

## Data

The missense variants are ClinVar's of November 2025, in 12,858 genes, so a variant that ClinVar had
classified by then was probably trained on. The in-frame indels are from its 2016 and 2020 releases.
No label goes into the profiles. The mammals' alignments are UCSC's, by way of Marcovitz et al.'s
repository, which states no licence: varfed ships only what it fitted to them.

## Held-out accuracy

Each variant was scored by trees that saw nothing of its chromosome, in five folds. Features and
settings were chosen by their accuracy on chromosomes ${tuningChromosomes.join(", ")}, so the first column is the
fair one. The variants were read as annotations, with no pack.

${accuracy(heldOutRows(predictions))}

For in-frame indels, ${count(inFrame?.pathogenic ?? 0)} pathogenic and ${count(inFrame?.benign ?? 0)} benign, the AUC is ${inFrame?.auc?.toFixed(3) ?? "–"} (${interval ?? "–"}).

## Calibration

The thresholds were fitted to these same held-out scores. These are the shares of **pathogenic**
variants called damaging / tolerated. The rest are uncertain.

${calls("pathogenic")}

These are the shares of **benign** variants called damaging / tolerated.

${calls("benign")}

## Thresholds for each gene

The trees score some genes too high and others too low. So each gene has an offset of at most 2 log
odds, fitted to its held-out scores as a study's correction is. It acts as a threshold for that gene,
as GAVIN's do. None of the figures above includes the offsets, so they hold for genes without labels.

Here, each variant was shifted by offsets fitted to other variants, in five folds.
${geneGain(model)}
Labs often classify several variants of a gene together, which flatters this gain.

## Calls on healthy people

These are the missense variants of three people of the 1000 Genomes Project, in the 11,251 genes whose
sequence was at hand. Nearly every damaging call is a false one. The pack had no frequencies and no
ClinVar, which would overrule many. Three people are too few to rank ancestries.

${falseCalls(model, exomePack)}

## Limits

Submitters use conservation when they classify, which flatters every figure here. The model sees no
protein structure. It finds a loss of function more readily than a gain, and it misses a harmful
change whose new residue is the usual one in other mammals. A protein with few known relatives has
a vaguer profile. Few in-frame indels are labelled benign, so their calls are thinly tested.
`;
}
