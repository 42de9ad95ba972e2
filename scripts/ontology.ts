// Writes build/wasm/hpo.vfhpo, the Human Phenotype Ontology as the page and the npm package load it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { instantiate, readable } from "../wasm/package/core.ts";
import { rangesOfBytes, streamOf } from "../wasm/package/sources.ts";

const release = process.env.VARFED_HPO;
if (!release) throw new Error("Set VARFED_HPO to a folder with a release of HPO, as ./dev does.");
const open = (name: string) => streamOf(rangesOfBytes(name, readFileSync(join(release, name))));

const core = await instantiate(await WebAssembly.compile(readFileSync("build/wasm/core.wasm")));
try {
  writeFileSync(
    "build/wasm/hpo.vfhpo",
    core.compileOntology(open("hp.obo"), open("phenotype.hpoa"), open("genes_to_phenotype.txt")),
  );
} catch (error) {
  throw readable(core, error);
}
