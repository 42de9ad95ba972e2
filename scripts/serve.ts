// Serves dist/web on loopback: node scripts/serve.ts [--port N]
import { parseArgs } from "node:util";
import { preview } from "vite";

// Browsers keep packs by address, so the port stays the same unless it is taken.
const { values } = parseArgs({ options: { port: { type: "string", default: "8642" } } });
const server = await preview({
  appType: "mpa",
  build: { outDir: "dist/web" },
  preview: { host: "127.0.0.1", port: Number(values.port) },
});
console.log(`varfed is at ${server.resolvedUrls?.local[0]}`);
