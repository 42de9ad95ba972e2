// One patient's ranking. The worker that holds it ends when the patient is cleared.
import type { Ontology, Ranker } from "#core";
import { columnsOf } from "../wasm/package/columns.ts";
import type { Candidate, Classification, Criterion, FoundTerm } from "../wasm/package/ranking.ts";
import type { Panel, Person, Question, Ranking, Sex, Term } from "../wasm/package/ranking.ts";
import { core } from "./core.ts";
import { streamOfFile, type FileRef } from "./files.ts";
import { readSavedCase } from "./saved_case.ts";
import type { Bytes } from "./scoring.ts";

export type DescribedCriterion = Criterion & { description: string };
type Noted<Content> = Content & { notes: string[] };
type Versions = Record<string, string>;

const { parse, stringify } = JSON;
const fileOf = async (ref: FileRef) => (ref instanceof File ? ref : ref.getFile());
const openOntology = async (ref: FileRef) => new core.Ontology(streamOfFile(await fileOf(ref)));

let ontology: Ontology;
let ranker: Ranker;

export const ranking = {
  /** Call it before the other calls that read terms. Gives the ontology's release. */
  async useOntology(file: FileRef) {
    const opened = await openOntology(file);
    ontology?.delete();
    return (ontology = opened).release();
  },
  compileOntology: (terms: File, annotations: File, genes: File) =>
    core.compileOntology(streamOfFile(terms), streamOfFile(annotations), streamOfFile(genes)),
  search: (typed: string, most: number) => parse(ontology.search(typed, most)) as FoundTerm[],
  readPhenotype: (file: File) =>
    parse(ontology.readPhenotype(streamOfFile(file))) as Noted<{
      observed: Term[];
      excluded: Term[];
      sex: Sex;
    }>,
  readPed: (file: File, samples: string[]) =>
    parse(core.readPed(streamOfFile(file), stringify(samples), "")) as Noted<{ family: Person[] }>,
  readPanel: (file: File) => parse(core.readPanel(streamOfFile(file))) as Noted<Panel>,

  /** Takes, for each file, what the scorers kept of each of its chunks. */
  load(files: Bytes[][]) {
    ranker?.delete();
    ranker = new core.Ranker();
    files.forEach((parts, file) => parts.forEach((part) => ranker.add(file, part)));
  },
  rank: (question: Question) => parse(ranker.rank(ontology, stringify(question))) as Ranking,
  /** The calls below are about the last ranking. An empty `mode` means any. */
  candidates: (count: number, mode: string) =>
    parse(ranker.candidates(0, count, mode)) as Candidate[],
  /** The first candidate of each of the first genes. */
  best(genes: number) {
    const best: Candidate[] = [];
    for (let place = 0; best.length < genes; place++) {
      const [next] = parse(ranker.candidates(place, 1, "")) as Candidate[];
      if (!next) break;
      if (next.rank !== best.at(-1)?.rank) best.push(next);
    }
    return best;
  },
  find: (keys: string[]) => parse(ranker.find(stringify(keys))) as Candidate[],
  tsv: () => ranker.tsv(),
  snapshot: (keys: string[], versions: Versions) =>
    parse(ranker.snapshot(stringify(keys), stringify(versions))) as object,
  changes: (snapshot: object, versions: Versions) =>
    parse(ranker.changes(stringify(snapshot), stringify(versions))) as string[],

  criteria: () => parse(core.criteria()) as DescribedCriterion[],
  classify: (accepted: Criterion[]) => parse(core.classify(stringify(accepted))) as Classification,

  async sealCase(content: object, files: File[], passphrase: string) {
    const read = files.map(async (file) => new Uint8Array(await file.arrayBuffer()));
    return core.sealCase(stringify(content), await Promise.all(read), passphrase);
  },
  async openCase(file: File, passphrase: string) {
    // One byte past the core's limit is enough for it to refuse the file.
    const start = await file.slice(0, core.largestCase + 1).arrayBuffer();
    const { json, files } = core.openCase(new Uint8Array(start), file.name, passphrase);
    return { content: readSavedCase(json, file.name, columnsOf(core)), files };
  },
};
