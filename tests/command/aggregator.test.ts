// The aggregator as a service: its pages, its limits and its shutdown.
import { equal, match, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { afterEach, test } from "node:test";
import { attempt } from "../support/command.ts";
import { freePort, killAll, roster, until } from "../support/study.ts";

afterEach(killAll);

const { file, study } = roster(["a", "b", "c"]);

async function serve(title: string, more = ["--no-noise", "--set", "trees=2,depth=2"]) {
  const port = await freePort();
  const host = `127.0.0.1:${String(port)}`;
  const made = study(title, `ws://${host}`, more);
  const page = (path: string, headers = {}) => fetch(`http://${host}${path}`, { headers });
  return { ...made, port, host, page, aggregator: await made.aggregate() };
}

/** A WebSocket without a key, once it has been challenged. */
async function stranger(host: string) {
  const socket = new WebSocket(`ws://${host}`);
  const closed = new Promise((resolve) => {
    socket.addEventListener("close", resolve);
  });
  await once(socket, "message");
  return { socket, closed };
}

test("it shows its health, metrics and status, logs JSON, and shuts down cleanly", async () => {
  const { aggregator, join, page, path, log, port } = await serve("pages");
  await join("b").says(/Waiting for/);
  equal(await (await page("/health")).text(), "ok\n");
  const metrics = await (await page("/metrics")).text();
  match(metrics, /^# TYPE varfed_members_online gauge\nvarfed_members_online 1$/m);
  for (const line of metrics.trim().split("\n")) match(line, /^(# (HELP|TYPE) .+|varfed_\w+ \d+)$/);
  const status = await (await page("/status")).text();
  match(status, /paused, waiting for Site a and Site c[^]*online +Site b/);
  equal((await page("/status", { "X-Forwarded-For": "192.0.2.1" })).status, 403);
  equal((await page("/")).status, 404);

  match(attempt(["aggregate", path, "--log", log]).stderr, /another varfed is already running/);
  match(attempt(["aggregate", path, "--log", file("other.vflog")]).stderr, /cannot listen/);
  const notes = file("notes.txt", "These are not a log, and must not be cut.\n");
  equal(attempt(["aggregate", path, "--log", notes]).status, 1);
  equal(readFileSync(notes, "utf8").length, 42);

  const idle = connect(port, "127.0.0.1").on("error", () => undefined);
  await once(idle, "connect");
  equal(await aggregator.kill("SIGTERM"), 0);
  const lines = aggregator.said().trim().split("\n");
  const events = lines.map((line) => (JSON.parse(line) as { event: string }).event);
  ok(events.includes("connected") && events.includes("shutdown"));
});

test("a connection without a key can neither fill memory nor keep the sites out", async () => {
  const { aggregator, host, join, port } = await serve("limits");
  const long = await stranger(host);
  long.socket.send(new Uint8Array(2000));
  await long.closed;
  const chatty = await stranger(host);
  for (let count = 0; count < 4000; count++) chatty.socket.send(new Uint8Array(0));
  await chatty.closed;
  const wrong = await stranger(host);
  wrong.socket.send(createHash("sha256").digest());
  await wrong.closed;
  await aggregator.says(/"refused"/);

  const idle = Array.from({ length: 420 }, () => connect(port, "127.0.0.1").on("error", () => 0));
  await Promise.any(idle.map((socket) => once(socket.resume(), "close")));
  const sites = ["a", "b", "c"].map((name) => join(name));
  for (const party of [...sites, aggregator]) await party.succeeds();
});

test("a silent stranger is cut off, while a waiting site keeps its connection", async () => {
  const { aggregator, host, join } = await serve("silence");
  const site = join("a");
  await site.says(/Waiting for/);
  await (
    await stranger(host)
  ).closed;
  ok(!aggregator.said().includes("disconnected"));
});

test("a site that connects again has its old connection cut at once", async () => {
  const port = await freePort();
  const links: Socket[] = [];
  // Loses the site's end after its greeting, while the aggregator's end waits for a request.
  const relay = createServer((site) => {
    const aggregator = connect(port, "127.0.0.1").on("error", () => undefined);
    aggregator.on("data", (bytes) => site.write(bytes));
    let pieces = 0;
    site.on("error", () => undefined);
    site.on("data", (bytes) => (++pieces <= 2 ? aggregator.write(bytes) : site.destroy()));
    links.push(aggregator);
  });
  await once(relay.listen(0, "127.0.0.1").unref(), "listening");
  const address = `ws://127.0.0.1:${String((relay.address() as AddressInfo).port)}`;
  const { aggregate, join } = study("again", address, ["--no-noise"]);
  const aggregator = await aggregate(["--listen", `127.0.0.1:${String(port)}`]);
  join("a");
  await until("a third connection", () => aggregator.said().split('"connected"').length > 3);
  ok(links[0]?.closed);
});
