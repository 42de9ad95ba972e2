// Writes dist/web/ and dist/varfed.html. The same sources give the same bytes.
import { createHash } from "node:crypto";
import { globSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { renderManual } from "./manual.ts";

const folder = "dist/web";
const target = ["chrome120", "firefox128", "safari17.4"];

const read = (name: string) => readFileSync(`${folder}/${name}`);
const sha256 = (content: string | Buffer, form: "hex" | "base64") =>
  createHash("sha256").update(content).digest(form);

function withPolicy(html: string, sources: { script: string; style: string; worker: string }) {
  const loopback = ["http", "ws"].map(
    (scheme) => `${scheme}://localhost:* ${scheme}://127.0.0.1:*`,
  );
  const policy = [
    "default-src 'none'",
    `script-src ${sources.script} 'wasm-unsafe-eval'`,
    `style-src ${sources.style}`,
    `worker-src ${sources.worker}`,
    "img-src 'self' data:",
    "manifest-src 'self'",
    // A pack's or an aggregator's address is the user's to give. The kiosk takes these away.
    `connect-src 'self' https: wss: ${loopback.join(" ")}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const tag = `<meta http-equiv="Content-Security-Policy" content="${policy}" />`;
  return html.replace(/<meta charset.*>/, (charset) => `${charset}\n    ${tag}`);
}

/** Ours, the core's, and those of every package that is not for development alone. */
function licenses(): string {
  const text = (path: string) => readFileSync(path, "utf8");
  const lock = JSON.parse(text("package-lock.json")) as { packages: Record<string, object> };
  const packages = Object.entries(lock.packages)
    .filter(([, entry]) => !("dev" in entry))
    .map(([path]) => {
      const name = path.replace(/.*node_modules\//, "") || "varfed";
      return `## ${name}\n\n${globSync(join(path, "LICEN[CS]E*")).map(text).join("\n")}\n`;
    });
  return packages.join("") + text("build/wasm/licenses.txt");
}

/** The page with its script, styles, icon, core, protein profiles, ontology and licences inside it. */
function singleFile(html: string, assets: string[]): string {
  const asset = (ending: string) => read(assets.find((name) => name.endsWith(ending)) ?? ending);
  const inert = (content: Buffer) => content.toString().replace(/<(?=\/?script|!--)/gi, "\\x3c");
  const script = inert(asset(".js"));
  const style = asset(".css").toString();
  const embed = (id: string, ending: string) => {
    const base64 = gzipSync(asset(ending), { level: 9 }).toString("base64");
    return `<script id="${id}" type="application/octet-stream">${base64}</script>`;
  };
  const icon = `data:image/svg+xml;base64,${read("icon.svg").toString("base64")}`;
  const bare = html
    .replace(/ *<(script|link rel="(stylesheet|manifest)").*\n/g, "")
    .replace("./icon.svg", icon);
  const hashed = (content: string) => `'sha256-${sha256(content, "base64")}'`;
  return withPolicy(bare, { script: hashed(script), style: hashed(style), worker: "blob:" })
    .replace("</head>", () => `<style>${style}</style>\n</head>`)
    .replace(
      /<\/body>\s*<\/html>\s*$/,
      () => `${embed("core", ".wasm")}
${embed("profiles", ".vfprofiles")}
${embed("ontology", ".vfhpo")}
<script id="licenses" type="text/plain">${inert(read("licenses.txt"))}</script>
<script type="module">${script}</script>\n</body>\n</html>\n`,
    );
}

const listFiles = () =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.includes("."))
    .sort();
const listHashes = () =>
  listFiles()
    // A host's list of packs is its own.
    .filter((name) => name !== "packs.json")
    .map((name) => `${sha256(read(name), "hex")}  ${name}\n`)
    .join("");

const integrity = `sha256-${sha256(readFileSync("models/human.vfprofiles"), "base64")}`;
await build({
  root: "web",
  base: "./",
  logLevel: "warn",
  define: {
    MANUAL: JSON.stringify(renderManual()),
    PROFILES_INTEGRITY: JSON.stringify(integrity),
  },
  // The core's glue names Node's crypto module, in a branch that is never taken.
  worker: { format: "iife", rolldownOptions: { external: ["crypto"] } },
  build: {
    target,
    outDir: `../${folder}`,
    emptyOutDir: true,
    modulePreload: false,
    chunkSizeWarningLimit: 1000,
  },
});

writeFileSync(`${folder}/licenses.txt`, licenses());
const html = read("index.html").toString();
const assets = listFiles().filter((name) => name.startsWith("assets/"));
const single = singleFile(html, assets);
writeFileSync("dist/varfed.html", single);
writeFileSync("dist/varfed.html.sha256", `${sha256(single, "hex")}  varfed.html\n`);
const served = withPolicy(html, { script: "'self'", style: "'self'", worker: "'self' blob:" });
writeFileSync(`${folder}/index.html`, served);

const profiles = assets.find((name) => name.endsWith(".vfprofiles"));
const small = assets.filter((name) => name !== profiles);
await build({
  logLevel: "warn",
  define: {
    PAGE_FILES: JSON.stringify(["./", "icon.svg", "manifest.json", ...small]),
    PAGE_VERSION: JSON.stringify(sha256(listHashes(), "hex")),
    PROFILES: JSON.stringify({ file: profiles, integrity }),
  },
  build: {
    target,
    outDir: folder,
    emptyOutDir: false,
    rolldownOptions: { input: "web/offline.ts", output: { entryFileNames: "offline.js" } },
  },
});
writeFileSync(`${folder}/SHA256SUMS`, listHashes());
