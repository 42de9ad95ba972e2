// The Human Phenotype Ontology: the one that is built in, or a release that the user has added.
import address from "../../build/wasm/hpo.vfhpo?url";
import type { FileRef } from "../../worker/files.ts";
import { ontologies } from "../data/library.ts";
import { embeddedFile } from "../profiles.ts";
import type { ReportProgress } from "../ui/task.tsx";
import { inWorker } from "../workers.ts";

let builtIn: Promise<File> | undefined;

async function fetchBuiltIn(): Promise<File> {
  const response =
    embeddedFile("ontology") ?? fetch(address).then((one) => (one.ok ? one.blob() : null));
  const bytes = await response.catch(() => null);
  if (bytes) return new File([bytes], "The built-in ontology");
  builtIn = undefined;
  throw new Error("The phenotype ontology has not arrived. Check the connection to this page.");
}

/** The page asks for it as it starts, so that the host cannot tell when a case is begun. */
export const builtInOntology = () => (builtIn ??= fetchBuiltIn());

export const ontologyFile = async (): Promise<FileRef> =>
  ontologies.active.peek()?.file ?? builtInOntology();

export async function addOntology(files: File[], progress: ReportProgress, signal: AbortSignal) {
  const [terms, annotations, genes] = [/\.obo/, /\.hpoa/, /genes_to_/].map((name) =>
    files.find((file) => name.test(file.name)),
  );
  if (!terms || !annotations || !genes)
    throw new Error("Choose hp.obo, phenotype.hpoa and genes_to_phenotype.txt together.");
  const compiled = await inWorker(
    ({ ranking }) => ranking.compileOntology(terms, annotations, genes),
    signal,
  );
  const older = ontologies.entries.value;
  await ontologies.add(new File([compiled], "hpo.vfhpo"), progress, signal);
  for (const { name } of older) await ontologies.remove(name);
}
