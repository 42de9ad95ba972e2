import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

/** Stands where a reverse proxy would, and records what passes. */
export async function proxy(target: number) {
  const state = {
    down: false,
    up: [] as Buffer[][],
    back: [] as Buffer[],
    links: new Set<() => void>(),
  };
  const server = createServer({ noDelay: true }, (site) => {
    site.on("error", () => undefined);
    if (state.down) {
      site.once("data", () => site.end("HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n"));
      return;
    }
    const aggregator = connect({ port: target, host: "127.0.0.1", noDelay: true });
    const drop = () => (site.destroy(), aggregator.destroy());
    state.links.add(drop);
    aggregator.on("error", drop).pipe(site.on("error", drop)).pipe(aggregator);
    const sent: Buffer[] = [];
    state.up.push(sent);
    site.on("data", (bytes: Buffer) => sent.push(bytes));
    aggregator.on("data", (bytes: Buffer) => state.back.push(bytes));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(state, { port: (server.address() as AddressInfo).port });
}

/** How many the aggregator has echoed: each is an empty binary frame. */
export const heartbeats = ({ back }: { back: Buffer[] }) =>
  back.filter((bytes) => bytes.equals(Buffer.from([0x82, 0]))).length;

/** A self-signed certificate for the host `name`, with the options that serve and trust it. */
export function certificate(file: (name: string) => string, name: string) {
  const [path, key] = [file(`${name}.pem`), file(`${name}-key.pem`)];
  execFileSync("openssl", [
    ...[
      "req",
      "-x509",
      "-newkey",
      "ec",
      "-pkeyopt",
      "ec_paramgen_curve:P-256",
      "-nodes",
      "-quiet",
      "-subj",
      `/CN=${name}`,
    ],
    ...["-addext", `subjectAltName=DNS:${name}`, "-out", path, "-keyout", key],
  ]);
  return { path, key, flags: ["--cert", path, "--cert-key", key], trust: ["--ca", path] };
}
