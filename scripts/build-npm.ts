// Writes dist/npm/: the package in wasm/package with its core and its types.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import typescript from "typescript";
import { build } from "vite";

const folder = "dist/npm";

await build({
  logLevel: "warn",
  build: {
    target: "es2023",
    outDir: folder,
    minify: false,
    lib: { entry: ["wasm/package/index.ts", "wasm/package/node.ts"], formats: ["es"] },
    rolldownOptions: { external: [/^node:/, "crypto"], output: { chunkFileNames: "core.js" } },
  },
});

// The core writes the type of a result from its list of columns.
const coreTypes = readFileSync("build/wasm/core.d.ts", "utf8");
const [, resultType] = /blankResult\(\): (\{[^]*?\n\})/.exec(coreTypes) ?? [];
if (!resultType) throw new Error("core.d.ts lacks the type of a result.");

for (const name of ["index", "node", "ranking", "results", "sources"]) {
  const source = readFileSync(`wasm/package/${name}.ts`, "utf8").replace(
    'ReturnType<MainModule["blankResult"]>',
    resultType,
  );
  const { outputText, diagnostics = [] } = typescript.transpileDeclaration(source, {});
  if (diagnostics.length > 0) throw new Error(`An export of ${name}.ts lacks a written type.`);
  writeFileSync(`${folder}/${name}.d.ts`, outputText.replaceAll('.ts"', '.js"'));
}

const files = ["build/wasm/core.wasm", "models/human.vfprofiles", "build/wasm/licenses.txt"];
for (const file of [...files, "build/wasm/hpo.vfhpo", "LICENSE"])
  copyFileSync(file, `${folder}/${basename(file)}`);
copyFileSync("docs/npm.md", `${folder}/README.md`);

const manifest = {
  name: "varfed",
  version: /project\(varfed VERSION (\S+)/.exec(readFileSync("CMakeLists.txt", "utf8"))?.[1],
  description: "Scores human variants for pathogenicity, in Node or a browser",
  license: "MIT",
  type: "module",
  sideEffects: false,
  engines: { node: ">=22" },
  exports: {
    ".": { node: "./node.js", default: "./index.js" },
    "./core.wasm": "./core.wasm",
    "./hpo.vfhpo": "./hpo.vfhpo",
    "./human.vfprofiles": "./human.vfprofiles",
  },
};
writeFileSync(`${folder}/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);
