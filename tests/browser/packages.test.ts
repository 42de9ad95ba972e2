// What is handed to others, each used from a folder outside the checkout.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { copyFileSync, existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import * as ui from "../support/browser.ts";
import type { Ranked } from "../../wasm/package/index.ts";
import {
  data,
  exomePack,
  realData,
  realPack,
  root,
  rows,
  run,
  scratch,
  varfed,
} from "../support/command.ts";

const file = scratch();
const exome = data("vcf/Corpas_exome.Pfeiffer_spiked.vcf.gz");
const example = join(root, "web/score/example.vcf");

/** Runs a line of shell in the scratch folder. */
function shell(line: string, ...args: string[]) {
  const { status, stdout, stderr } = run("bash", ["-ec", `cd "$0"; ${line}`, file(), ...args]);
  equal(status, 0, stdout + stderr);
  return stdout;
}

describe("the npm package", () => {
  before(() => {
    file("package.json", '{ "type": "module" }');
    shell('npm install --silent --offline --install-links "$1"', join(root, "dist/npm"));
  });

  test("scores a real file in Node as the command does", realData, () => {
    file(
      "score.js",
      `import { load, openFile } from "varfed";
       const [input, pack] = process.argv.slice(2).map((path) => openFile(path));
       for (const part of (await load()).write(input, "tsv", { pack })) process.stdout.write(part);`,
    );
    const native = varfed(["score", exome, "--pack", realPack()]);
    ok(shell('node score.js "$@"', exome, realPack()) === native);
  });

  test("ranks a real trio in Node as the command does", realData, () => {
    const ped =
      "f NA12878x2_80 NA12891_14 NA12892_18 2 2\nf NA12891_14 0 0 1 1\nf NA12892_18 0 0 2 1";
    const hpo = ["HP:0001250", "HP:0001263", "!HP:0000252"];
    const sheet = "Gene,cDNA,Class\nIFIH1,c.1641+1G>C,3\nIFIH1,c.1A>G,odd\n";
    file(
      "rank.js",
      `import { load, openFile } from "varfed";
       const [input, pack] = process.argv.slice(2).map((path) => openFile(path));
       const varfed = await load();
       const options = ${JSON.stringify({ hpo, family: ped, lab: sheet })};
       const ranked = await varfed.rank(input, { ...options, pack });
       const verdict = varfed.classify([{ code: "PVS1", strength: "very strong" }]);
       const { warnings } = await varfed.rank("1-5-A-C", { pack, genes: ["MISTYPED"] });
       console.log(JSON.stringify({ ...ranked, verdict, warnings }));`,
    );
    const trio = data("exome/CEPH_trio.vcf.gz");
    const native = varfed([
      ...["rank", trio, "--pack", exomePack(), "--hpo", hpo.join()],
      ...["--ped", file("trio.ped", ped), "--lab", file("lab.csv", sheet)],
    ]);
    const ranked = JSON.parse(shell('node rank.js "$@"', trio, exomePack())) as Ranked & {
      verdict: unknown;
    };
    ok(ranked.tsv === native);
    match(native, /classified 3 here/);
    match(ranked.notes.join(), /line 3 is left out: 'odd' is not a class/);
    deepEqual(ranked.warnings, ["The pack has no gene called MISTYPED"]);
    const deNovo = ranked.candidates.find(({ inheritance }) => inheritance === "de_novo");
    ok(deNovo?.alleles[0]?.criteria.some(({ code }) => code === "PS2"));
    deepEqual(ranked.verdict, { points: 8, class: "likely pathogenic" });
  });

  test("has types that a strict program compiles against, and errors that can be read", () => {
    file(
      "typed.ts",
      `import { load, openFile, type Result } from "varfed";
       const varfed = await load();
       const results: Result[] = [...varfed.score(openFile(${JSON.stringify(example)}))];
       // @ts-expect-error a score may be null
       const first: number = results[0].score;
       console.log(first);
       try { [...varfed.score("#CHROM\\tPOS\\tID\\tREF\\tALT\\n1\\tnonsense\\t.\\tA\\tG\\n")]; } catch (error) { console.log(String(error)); }`,
    );
    const flags = "--strict --noEmit --module nodenext --target es2023 --skipDefaultLibCheck";
    const [score, error] = shell(
      `"$1" ${flags} typed.ts; node typed.ts`,
      join(root, "node_modules/.bin/tsc"),
    ).split("\n");
    equal(Number(score), Number(rows(varfed(["score", example]))[0]?.score));
    match(error ?? "", /^Error: the input, line 2: /);
  });

  test("runs that are dropped half-way free their memory, and can still be resumed", () => {
    file(
      "dropped.js",
      `import { load } from "varfed";
       const varfed = await load();
       const list = Array.from({ length: 5000 }, (_, at) => "1-" + (at + 1) + "-A-G\\n").join("");
       const first = varfed.score(list);
       first.next();
       const drop = (count) => {
         while (count-- > 0) varfed.score("1-5-A-G").next();
         return process.memoryUsage().rss / 1e6;
       };
       const before = drop(20);
       console.log(drop(60) - before, [...first].filter(({ pos }, at) => pos === at + 2).length);`,
    );
    const [grown = NaN, resumed] = shell("node dropped.js").split(" ").map(Number);
    ok(grown < 60, `it grew by ${grown} MB`);
    equal(resumed, 4999);
  });

  test("is what npm takes from the repository, once its script has built it", () => {
    const script = `import { load } from "varfed";
      console.log([...(await load()).score("TP53 R175H")][0].call)`;
    const call = shell(
      `mkdir -p git/node_modules; cd git; tar -xf "$(npm pack --silent --ignore-scripts "$1")"
       mv package node_modules/"$(node -p 'require("./package/package.json").name')"
       node --input-type=module -e "$2"`,
      root,
      script,
    );
    equal(call, "damaging\n");
    const versionIn = (folder: string) => shell('cd "$1"; npm pkg get version', folder);
    equal(versionIn(root), versionIn(join(root, "dist/npm")));
  });

  test("works in another page", async () => {
    copyFileSync(example, file("example.vcf"));
    file(
      "index.html",
      `<link rel="icon" href="data:,"><script type="module">
       import { load } from "./node_modules/varfed/index.js";
       const results = (await load()).score(await (await fetch("example.vcf")).text());
       document.body.innerHTML = "<p>" + [...results].map(({ score }) => score).join(" ");</script>`,
    );
    using server = await ui.serve(file());
    await using browser = await ui.openBrowser(server.address);
    const scores = (await browser.page.locator("p").innerText()).split(" ").map(Number);
    deepEqual(
      scores,
      rows(varfed(["score", example])).map(({ score }) => Number(score)),
    );
  });
});

test(
  "the release archive's command, put there by cmake --install, needs no build environment",
  realData,
  () => {
    const archive = shell('"$1" .', join(root, "scripts/release.sh")).trim();
    shell(
      'mkdir release; tar -xf "$1" -C release --strip-components=1; cd release; sha256sum -c SHA256SUMS',
      archive,
    );
    const libraries = shell("env -i /usr/bin/ldd release/bin/varfed").match(/=> \S+/g) ?? [];
    ok(libraries.length > 0);
    for (const library of libraries)
      ok(library.includes(file("release")) || /^=> \/(usr\/)?lib/.test(library), library);
    for (const program of globSync(file("release/{bin/varfed,lib/varfed/*.so*}"))) {
      const needs = readFileSync(program, "latin1").matchAll(/GLIBC_2\.(\d+)/g);
      for (const [name, minor] of needs) ok(Number(minor) <= 28, `${program} needs ${name}`);
    }
    for (const page of globSync(file("release/**/*.md"))) {
      for (const [, link = ""] of readFileSync(page, "utf8").matchAll(/\]\(([^):#]+)[)#]/g)) {
        ok(existsSync(join(dirname(page), link)), `${page} links to ${link}`);
      }
    }
    shell(
      'env -i release/bin/varfed publish site --pack "$1"; test -f site/index.html',
      realPack(),
    );
    const args = ["score", exome, "--pack", realPack()];
    ok(shell('env -i release/bin/varfed "$@"', ...args) === varfed(args));
  },
);

test("the page lists its hashes, and a build in another folder gives the same bytes", () => {
  const listed = shell('cd "$1"; sha256sum -c SHA256SUMS', join(root, "dist/web"));
  equal(
    listed.split("\n").length,
    readdirSync(join(root, "dist/web"), { recursive: true }).length - 2,
  );
  shell(
    `mkdir -p again/build/wasm; cd again; cp -r "$1"/{LICENSE,package*.json,tsconfig.json,docs,models,scripts,wasm,web,worker} .
     cp "$1"/build/wasm/{core.cjs,core.wasm,hpo.vfhpo,licenses.txt} build/wasm; ln -s "$1/node_modules" .; node scripts/build-page.ts`,
    root,
  );
  for (const name of ["dist/web/SHA256SUMS", "dist/varfed.html.sha256"]) {
    equal(readFileSync(file(`again/${name}`), "utf8"), readFileSync(join(root, name), "utf8"));
  }
  ok(!readFileSync(join(root, "build/wasm/core.wasm")).includes(root), "the core names its folder");
});

test("each form carries the notices of the libraries inside it", () => {
  const core = ["Frank Denis", "Eric Biggers", "Niels Lohmann", "Mozilla Public License"];
  const page = [...core, "## musl", "## fflate", "## read-excel-file", "## preact"];
  for (const [name, credits] of Object.entries({
    "lib/varfed/licenses.txt": [...core, "## openssl", "## zstd", "GCC RUNTIME LIBRARY EXCEPTION"],
    "npm/licenses.txt": [...core, "## emscripten"],
    "web/licenses.txt": page,
    "varfed.html": page,
  })) {
    const text = readFileSync(join(root, "dist", name), "utf8");
    for (const credit of credits) ok(text.includes(credit), `${name} lacks ${credit}`);
    equal(/^## .*\n\s*(?=^## )/m.exec(text)?.[0], undefined, `an empty notice in ${name}`);
  }
});

test("varfed.html is under 35 MB", () => {
  ok(readFileSync(join(root, "dist/varfed.html")).length < 35e6);
});

test("the page starts with under 3 MB compressed, models included", (context) => {
  const listed = readFileSync(join(root, "dist/web/SHA256SUMS"), "utf8").match(/(?<= {2}).*/g);
  // The page is in use before the profiles and the ontology have come.
  const names = (listed ?? []).filter((name) => !/\.(vfprofiles|vfhpo)$/.test(name));
  const size = names.reduce(
    (sum, name) => sum + gzipSync(readFileSync(join(root, "dist/web", name))).length,
    0,
  );
  context.diagnostic(`${size} bytes`);
  ok(names.some((name) => name.endsWith(".wasm")) && size < 3e6);
});
