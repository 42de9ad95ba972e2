// Downloads and a site's connection, as from a hospital: through a proxy, and with TLS.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import type { RequestListener } from "node:http";
import { after, afterEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { listen } from "../support/browser.ts";
import { certificate } from "../support/proxy.ts";
import { background, freePort, killAll, roster, until } from "../support/study.ts";

const { file, study } = roster(["a", "b", "c"]);
const trusted = certificate(file, "localhost");

const settings = /^((https?|wss?|all|no)_proxy|ssl_cert_(file|dir)|curl_ca_bundle)$/i;

/** The commands that are started from here on have these settings of the network, and no others. */
function environment(wanted: Record<string, string>) {
  for (const name of Object.keys(process.env)) {
    if (settings.test(name)) Reflect.deleteProperty(process.env, name);
  }
  Object.assign(process.env, wanted);
}

const proxyPort = await freePort();
const rules = `Listen 127.0.0.1\nPort ${proxyPort}\nBasicAuth ward seven.b\nLogLevel Info\n`;
const tinyproxy = spawn("tinyproxy", ["-d", "-c", file("tinyproxy.conf", rules)]);
let proxyLog = "";
tinyproxy.stdout.setEncoding("utf8").on("data", (more: string) => (proxyLog += more));
await until("the proxy", () => proxyLog.includes("Accepting connections"));
const proxy = (login = "ward:seven%2Eb@") => `http://${login}127.0.0.1:${proxyPort}`;
const tunnels = (port: number | string) => proxyLog.split(`CONNECT localhost:${port}`).length - 1;

afterEach(killAll);
after(() => tinyproxy.kill());

const sources: Record<string, Buffer> = {
  "genes.txt": Buffer.from("ABC\tENST1\tchr1\t+\t0\t9\t0\t9\t1\t0,\t9,\n"),
  "genome.fa.gz": gzipSync(`>chr1\n${"ACGT".repeat(100)}\n`),
};
const sendSource: RequestListener = ({ url = "" }, response) =>
  response.end(sources[url.split("/").pop() ?? ""]);

/** Runs `pack fetch` on the two sources at `address`. */
async function fetchFrom(address: string, ...more: string[]) {
  const listed = Object.keys(sources).map((name) => ({
    role: name.split(".")[0],
    url: address + name,
  }));
  const recipe = file("recipe.json", JSON.stringify({ version: 1, sources: listed }));
  const run = background(["pack", "fetch", recipe, "-o", file("fetched.vfpack"), ...more]);
  await run.ended;
  return run.said();
}

test("a download goes through the proxy, unless no_proxy names its host", async () => {
  using server = await listen(sendSource, trusted);
  const { address } = server;
  const { port } = new URL(address);
  environment({ https_proxy: proxy("") });
  match(await fetchFrom(address), /proxy answers 407: it wants a name and password/);
  environment({ https_proxy: proxy() });
  match(await fetchFrom(address), /certificate is not trusted.*SSL_CERT_FILE/);
  environment({ https_proxy: proxy(), SSL_CERT_FILE: trusted.path });
  match(await fetchFrom(address), /Wrote/);
  environment({ https_proxy: proxy(""), no_proxy: "localhost", SSL_CERT_FILE: trusted.path });
  match(await fetchFrom(address), /Wrote/);
  await until("the proxy's log", () => tunnels(port) >= 4);
  equal(tunnels(port), 4);
});

test("over HTTPS a download resumes, and refuses another host's certificate or a plain address", async () => {
  const ranges: unknown[] = [];
  using plain = await listen(sendSource);
  using secure = await listen((request, response) => {
    const { url = "", headers } = request;
    const genome = sources["genome.fa.gz"] ?? Buffer.of();
    if (url.includes("moved")) response.writeHead(302, { Location: plain.address + url }).end();
    else if (!url.endsWith(".gz")) sendSource(request, response);
    else if (ranges.push(headers.range) === 1) {
      response.writeHead(200, { "Content-Length": genome.length, ETag: '"1"' });
      response.write(genome.subarray(0, 20), () => response.destroy());
    } else {
      const range = `bytes 20-${genome.length - 1}/${genome.length}`;
      response.writeHead(206, { "Content-Range": range }).end(genome.subarray(20));
    }
  }, trusted);
  environment({ SSL_CERT_FILE: trusted.path });
  match(await fetchFrom(secure.address), /trying again[^]*Wrote/);
  deepEqual(ranges, [undefined, "bytes=20-"]);
  match(await fetchFrom(secure.address.replace("localhost", "127.0.0.1")), /certificate/);
  match(await fetchFrom(`${secure.address}moved/`), /leads to an address that is not HTTPS/);
  deepEqual(plain.requests, []);
});

test("a proxy's password may hold an @, and Retry-After is obeyed", async () => {
  const logins = new Set<string>();
  const times: number[] = [];
  using server = await listen((request, response) => {
    logins.add(atob(request.headers["proxy-authorization"]?.slice("Basic ".length) ?? ""));
    if (times.push(Date.now()) === 1) response.writeHead(429, { "Retry-After": 1 }).end();
    else sendSource(request, response);
  });
  environment({ http_proxy: server.address.replace("//", "//ann:p%40ss@") });
  match(await fetchFrom(server.address), /answers 429; trying again in 1 s[^]*Wrote/);
  deepEqual([...logins], ["ann:p@ss"]);
  ok((times[1] ?? 0) - (times[0] ?? 0) >= 1000);
});

test("a sign-in page is never kept as a source", async () => {
  environment({});
  const page = "\n<!DOCTYPE html><title>Sign in</title>";
  let instead = "";
  using server = await listen((request, response) => {
    if (instead && request.url?.endsWith(".gz")) response.end(instead);
    else sendSource(request, response);
  });
  mkdirSync(file("kept"));
  const fetch = () => fetchFrom(server.address, "--downloads", file("kept"));
  instead = page;
  match(await fetch(), /genome.fa.gz is a web page/);
  instead = "Access denied by policy";
  match(await fetch(), /genome.fa.gz is not a gzip file/);
  deepEqual(readdirSync(file("kept")), ["genes.txt"]);
  instead = "";
  file("kept/genome.fa.gz", page);
  match(await fetch(), /Wrote/);
});

test("sites reach their aggregator through the proxy, and --ca replaces the system's trust", async () => {
  const port = await freePort();
  const { aggregate, join, model } = study("proxied", `wss://localhost:${port}/study`, [
    ...["--no-noise", "--set", "trees=3,depth=2"],
  ]);
  const aggregator = await aggregate(trusted.flags);
  environment({ https_proxy: proxy(""), SSL_CERT_FILE: trusted.path });
  const nameless = join("a");
  environment({ https_proxy: proxy(), SSL_CERT_FILE: trusted.path });
  const strict = join("b", ["--data", file("b.tsv"), ...certificate(file, "other.example").trust]);
  await nameless.says(/proxy answers 407/);
  await strict.says(/certificate is not trusted/);
  await Promise.all([nameless.kill(), strict.kill()]);
  ok(!aggregator.said().includes("connected"));

  const before = tunnels(port);
  const sites = ["a", "b", "c"].map((name) => join(name));
  for (const party of [...sites, aggregator]) await party.succeeds();
  ok(existsSync(model("a")) && tunnels(port) >= before + 3);
});
