// The npm package: the core's scoring for any JavaScript. docs/npm.md shows how to use it.
import type { ChunkScorer, Ontology, VariantFilter } from "#core";
import { resultReader } from "./columns.ts";
import { instantiate, readable, type Core } from "./core.ts";
import type {
  Candidate,
  Classification,
  Criterion,
  Panel,
  Person,
  Question,
  Ranking,
  Sex,
  Term,
} from "./ranking.ts";
import type { Provenance, Result, Summary } from "./results.ts";
import { rangesOfBytes, streamOf, type Ranges } from "./sources.ts";

export type * from "./ranking.ts";
export type { Provenance, Ranges, Result, Summary };

/** A file's content as text or bytes, or a way to read it. */
export type Content = string | Uint8Array | Ranges;

export interface Options {
  /** A .vfpack. Without one, the input's VEP, SnpEff or bcftools annotations are scored. */
  pack?: Uint8Array | Ranges;
  /** A .vfmodel. The default is the bundled model. */
  model?: Uint8Array;
  /** Whose genotypes to report. The default is the first sample. */
  sample?: string;
  /** The lab's list of transcripts. */
  transcripts?: Content;
  /** The lab's own classifications. */
  lab?: Content;
  /** Called once, after the last result. `notes` are about the rows of the lab's sheet. */
  onEnd?: (summary: Summary, provenance: Provenance, notes: string[]) => void;
}

export interface RankOptions extends Omit<Options, "onEnd"> {
  /** HPO ids, with "!" before an excluded one; or the content of a list or a phenopacket. */
  hpo?: string[] | Content;
  /** Each sample's role, or the content of a PED file. `sample` names the proband. */
  family?: Person[] | Content;
  sex?: "female" | "male";
  /** Gene symbols, or the content of a list or of PanelApp's export. */
  genes?: string[] | Content;
  /** Whether to rank the proband's genotypes that fail a filter or a limit of quality. */
  keepDoubtful?: boolean;
  /** The package's hpo.vfhpo, which is by default read from beside this module. */
  ontology?: Uint8Array | Ranges;
}

export interface Ranked extends Ranking {
  /** Best first. */
  candidates: Candidate[];
  /** What `varfed rank` writes. */
  tsv: string;
}

export interface Varfed {
  version: string;
  /** One result for each ALT allele, in the input's order. It reads only as far as it is asked. */
  score(input: Content, options?: Options): Generator<Result, void>;
  /** The bytes that `varfed score` writes in this format. */
  write(input: Content, format: "tsv" | "vcf" | "vcf.gz", options?: Options): Uint8Array[];
  /** Orders the variants of one patient, or of a family in one file or several. */
  rank(inputs: Content | Content[], options?: RankOptions): Promise<Ranked>;
  /** Adds up the ACMG criteria that were accepted for one allele. */
  classify(criteria: Criterion[]): Classification;
}

function ranges(name: string, content: Content): Ranges {
  if (typeof content === "string") return rangesOfBytes(name, new TextEncoder().encode(content));
  return content instanceof Uint8Array ? rangesOfBytes(name, content) : content;
}

interface Steps {
  begin?(scorer: ChunkScorer): void;
  part(scorer: ChunkScorer): Uint8Array<ArrayBuffer>;
  end?(scorer: ChunkScorer): void;
}

function* scoreChunks(core: Core, input: Content, options: Options, steps: Steps) {
  const owned: { delete(): void }[] = [];
  const own = <Thing extends { delete(): void }>(thing: Thing) => (owned.unshift(thing), thing);
  try {
    const file = ranges("the input", input);
    const reader = own(new core.ChunkReader(streamOf(file)));
    const model = own(
      options.model ? core.Model.load(options.model.slice(), "the model") : core.Model.bundled(),
    );
    const pack = options.pack ? ranges("the pack", options.pack) : null;
    const list = options.transcripts
      ? streamOf(ranges("the transcripts", options.transcripts))
      : null;
    const lab = options.lab ? streamOf(ranges("the lab's sheet", options.lab)) : null;
    const scorer = own(
      new core.ChunkScorer(
        file.name,
        reader.header(),
        pack,
        model,
        options.sample ?? "",
        list,
        lab,
      ),
    );
    const total = own(new core.RunTotal(scorer));
    const held: Uint8Array[] = [];
    steps.begin?.(scorer);
    while (reader.next()) {
      scorer.scoreFrom(reader);
      const part = steps.part(scorer);
      held.push(part);
      if (total.add(scorer.tally(), part.length)) yield* held.splice(0);
    }
    yield* held;
    steps.end?.(scorer);
    options.onEnd?.(
      JSON.parse(total.summary()) as Summary,
      JSON.parse(scorer.provenance()) as Provenance,
      JSON.parse(core.labNotes(scorer)) as string[],
    );
  } catch (error) {
    throw readable(core, error);
  } finally {
    for (const thing of owned) thing.delete();
  }
}

const mostRuns = 16;

/**
 * Nothing tells a generator that it has been dropped half-way, and each run holds megabytes of the
 * core's memory. So only the latest runs stay open. Another starts again if it is ever resumed.
 */
function* resumable<Part>(open: Set<Generator<Part, void>>, start: () => Generator<Part, void>) {
  let run = start();
  try {
    for (let given = 0; ; given++) {
      if (given > 0 && !open.delete(run)) {
        run = start();
        for (let skipped = 0; skipped < given; skipped++) run.next();
      }
      const [oldest] = open.add(run);
      if (oldest && open.size > mostRuns && open.delete(oldest)) oldest.return();
      const next = run.next();
      if (next.done) return;
      yield next.value;
    }
  } finally {
    open.delete(run);
    run.return();
  }
}

function samplesOf(core: Core, input: Content) {
  const reader = new core.ChunkReader(streamOf(ranges("the input", input)));
  try {
    return JSON.parse(reader.samples()) as string[];
  } finally {
    reader.delete();
  }
}

/** `notes` gains what the options' files have to say. */
function readQuestion(
  core: Core,
  ontology: Ontology,
  samples: string[],
  options: RankOptions,
  notes: string[],
) {
  const open = (name: string, given: string[] | Content) =>
    streamOf(ranges(name, Array.isArray(given) ? given.join("\n") : given));
  const noted = <Read>(json: string) => {
    const read = JSON.parse(json) as Read & { notes: string[] };
    notes.push(...read.notes);
    return read;
  };
  const { hpo = [], genes, sample = "", keepDoubtful = false } = options;
  let { family = [{ sample: sample || (samples[0] ?? "proband"), role: "proband" }] } = options;
  if (!Array.isArray(family)) {
    const ped = core.readPed(open("the PED file", family), JSON.stringify(samples), sample);
    family = noted<{ family: Person[] }>(ped).family;
  }
  const terms =
    Array.isArray(hpo) && hpo.length === 0
      ? undefined
      : noted<{ observed: Term[]; excluded: Term[]; sex: Sex }>(
          ontology.readPhenotype(open("the terms", hpo)),
        );
  const sexOf = ({ sex = "unknown" }: Person) =>
    options.sex ?? (sex === "unknown" ? terms?.sex : sex);
  const isProband = (person: Person) => person.role === "proband";
  return {
    family: [
      ...family.filter(isProband).map((person) => ({ ...person, sex: sexOf(person) })),
      ...family.filter((person) => !isProband(person)),
    ],
    observed: terms?.observed.map(({ id }) => id),
    excluded: terms?.excluded.map(({ id }) => id),
    panel: genes ? noted<Panel>(core.readPanel(open("the panel", genes))) : null,
    keepDoubtful,
  } satisfies Question;
}

function rank(
  core: Core,
  inputs: Content[],
  compiled: Uint8Array | Ranges,
  options: RankOptions,
): Ranked {
  const ranker = new core.Ranker();
  let ontology: Ontology | undefined;
  let filter: VariantFilter | undefined;
  try {
    ontology = new core.Ontology(streamOf(ranges("the ontology", compiled)));
    const samples = inputs.flatMap((input) => samplesOf(core, input));
    let notes: string[] = [];
    let gaps: string[] = [];
    const question = readQuestion(core, ontology, samples, options, notes);
    const wanted = JSON.stringify(question.family.map(({ sample }) => sample));
    for (const [number, input] of inputs.entries()) {
      const begin = (scorer: ChunkScorer) => {
        filter?.delete();
        filter = new core.VariantFilter(scorer, wanted);
        if (number > 0) return;
        const genes = JSON.stringify(question.panel?.genes ?? []);
        gaps = JSON.parse(core.panelWarnings(scorer, genes)) as string[];
        notes = notes.concat(JSON.parse(core.labNotes(scorer)) as string[]);
      };
      const part = () => filter?.filter() ?? new Uint8Array();
      for (const kept of scoreChunks(core, input, { ...options, sample: "" }, { begin, part }))
        ranker.add(number, kept.slice());
    }
    const ranking = JSON.parse(ranker.rank(ontology, JSON.stringify(question))) as Ranking;
    return {
      ...ranking,
      notes: [...notes, ...ranking.notes],
      warnings: [...ranking.warnings, ...gaps],
      candidates: JSON.parse(ranker.candidates(0, 2 ** 31 - 1, "")) as Candidate[],
      tsv: new TextDecoder().decode(ranker.tsv()),
    };
  } catch (error) {
    throw readable(core, error);
  } finally {
    for (const thing of [filter, ontology, ranker]) thing?.delete();
  }
}

async function fetchFile(address: URL): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address.href} cannot be fetched: pass its bytes instead.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** The package's core.wasm and human.vfprofiles are by default fetched from beside this module. */
export async function load(
  wasm?: BufferSource | WebAssembly.Module,
  profiles?: Uint8Array | Ranges,
): Promise<Varfed> {
  const beside = import.meta.url;
  wasm ??= await fetchFile(new URL("core.wasm", beside));
  profiles ??= await fetchFile(new URL("human.vfprofiles", beside));
  const core = await instantiate(
    wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm),
  );
  core.useProfiles(ranges("human.vfprofiles", profiles));
  const runs = new Set<Generator<Uint8Array, void>>();
  return {
    version: core.version(),

    *score(input, options = {}) {
      const readResults = resultReader(core);
      const part = (scorer: ChunkScorer) => scorer.cells();
      const start = () => scoreChunks(core, input, options, { part });
      for (const cells of resumable(runs, start)) yield* readResults(cells);
    },

    write(input, format, options = {}) {
      let [start, end] = [new Uint8Array(), new Uint8Array()];
      const body = [
        ...scoreChunks(core, input, options, {
          begin: (scorer) => scorer.writeAs(`.${format}`),
          part: (scorer) => scorer.write(),
          end: (scorer) => ([start, end] = [scorer.start(scorer.undeclared()), scorer.end()]),
        }),
      ];
      return [start, ...body, end];
    },

    async rank(inputs, options = {}) {
      const ontology = options.ontology ?? (await fetchFile(new URL("hpo.vfhpo", beside)));
      return rank(core, Array.isArray(inputs) ? inputs : [inputs], ontology, options);
    },

    classify(criteria) {
      try {
        return JSON.parse(core.classify(JSON.stringify(criteria))) as Classification;
      } catch (error) {
        throw readable(core, error);
      }
    },
  };
}
