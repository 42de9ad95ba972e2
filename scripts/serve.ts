// Serves the page on loopback, with the demonstration: node scripts/serve.ts [--port N] [--folder F]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { preview, type Plugin } from "vite";
import { demonstrations } from "./demonstration.ts";

const demonstration: Plugin = {
  name: "demonstration",
  configurePreviewServer({ middlewares }) {
    const command = resolve(process.env.VARFED_COMMAND ?? "dist/bin/varfed");
    middlewares.use("/demonstration", demonstrations(command));
  },
};
// So that the demonstration's processes and files go too.
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => process.exit());

// Browsers keep packs by address, so the port stays the same unless it is taken.
const { values } = parseArgs({
  options: {
    port: { type: "string", default: "8642" },
    folder: { type: "string", default: "dist/web" },
  },
});
const server = await preview({
  appType: "mpa",
  plugins: [demonstration],
  build: { outDir: values.folder },
  preview: { host: "127.0.0.1", port: Number(values.port) },
});
console.log(`varfed is at ${server.resolvedUrls?.local[0]}`);
console.log(`To see three sites train together, open ${server.resolvedUrls?.local[0]}#federate`);
