// Whole studies, with the real aggregator and real sites as processes.
import { deepEqual, equal, match, ok, throws } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
} from "node:fs";
import { afterEach, test } from "node:test";
import { attempt, command, data, realData, realPack, rows, varfed } from "../support/command.ts";
import { certificate, heartbeats, proxy } from "../support/proxy.ts";
import { root, scratch } from "../support/command.ts";
import { background, freePort, generatedTable, killAll, roster, until } from "../support/study.ts";

afterEach(killAll);

const three = ["a", "b", "c"];
const loopback = async () => `ws://127.0.0.1:${String(await freePort())}`;
const short = ["--no-noise", "--set", "trees=3,depth=2"];

function sameModels(model: (name: string) => string, names: string[]) {
  const [first, ...others] = names.map((name) => readFileSync(model(name)));
  for (const other of others) deepEqual(other, first);
}

function refused(args: string[], status: number, cause: RegExp, input = "") {
  const result = attempt(args, input);
  match(result.stderr, cause);
  equal(result.status, status);
}

/** The messages that a site sent on one connection, without the masking of WebSocket frames. */
function unmasked(chunks: Buffer[]) {
  const stream = Buffer.concat(chunks);
  const messages: Uint8Array[] = [];
  for (let at = stream.indexOf("\r\n\r\n") + 4; at + 14 <= stream.length;) {
    const code = stream.readUInt8(at + 1) & 127;
    const extra = code < 126 ? 0 : code === 126 ? 2 : 8;
    const size =
      extra === 0 ? code : extra === 2 ? stream.readUInt16BE(at + 2) : stream.readUInt32BE(at + 6);
    const mask = stream.subarray(at + 2 + extra);
    messages.push(
      mask.subarray(4, 4 + size).map((byte, index) => byte ^ mask.readUInt8(index % 4)),
    );
    at += 6 + extra + size;
  }
  return messages;
}

test(
  "three real submitters train a noised model that the log alone gives again",
  realData,
  async () => {
    const pack = realPack();
    const panel = data("snv/clinvar_panel.grch37.tsv.gz");
    const { file, study } = roster(three);
    const { aggregate, join, model, path, log } = study("real", await loopback(), ["--pack", pack]);
    const aggregator = await aggregate();
    const sites = ["genedx", "invitae", "partners-lmm"].map((site, at) =>
      join(three[at] ?? "", ["--data", panel, "--pack", pack, "--where", `site=${site}`]),
    );
    for (const party of [...sites, aggregator]) await party.succeeds();
    sameModels(model, three);
    varfed(["study", "check", path, "--key", file("c.key"), "--log", log, "-o", model("audit")]);
    sameModels(model, ["a", "audit"]);
    const [row] = rows(
      varfed(["score", "-", "--pack", pack, "--model", model("a")], "17,7577120,C,T\n"),
    );
    ok(Number(row?.score) >= 0, JSON.stringify(row));

    // The same study, cut off late: one of its three sites has no budget left to finish it with.
    const [, ledger = ""] = /The ledger (\S+) now holds/.exec(sites[0]?.said() ?? "") ?? [];
    varfed(["ledger", "--key", file("a.key"), "--state", file("a"), "--restore", ledger]);
    truncateSync(log, statSync(log).size - 3000);
    await aggregate();
    const early = three.map((name) =>
      join(name, [
        "--data",
        panel,
        "--pack",
        pack,
        "--where",
        "site=genedx",
        "--state",
        file(name),
      ]),
    );
    for (const site of early) await site.succeeds();
    match(early[1]?.said() ?? "", /Stopped after 1\d rounds: too few sites.*Wrote model[^]*AUC/);
    sameModels(model, three);
  },
);

test("one study goes on from the bundled models of all four classes", realData, async () => {
  const pack = ["--pack", realPack()];
  const { aggregate, join, model } = roster(three).study("classes", await loopback(), [
    ...[...pack, "--classes", "coding,noncoding,indel,deletion", "--start", "bundled"],
    ...["--set", "trees=10"],
  ]);
  const files = [
    "vcf/clinvar_2016.macarthur.genomewide.vcf.gz",
    "cnv/authors_deletions.grch37.tsv.gz",
  ];
  const aggregator = await aggregate();
  const sites = three.map((name) =>
    join(name, [...pack, ...files.flatMap((path) => ["--data", data(path)])]),
  );
  for (const party of [...sites, aggregator]) await party.succeeds();
  sameModels(model, three);
  for (const name of ["coding", "non-coding", "indel", "deletion"]) {
    // The AUC over all sites, the rows here, and then those of the shared, own and bundled models.
    match(sites[0]?.said() ?? "", new RegExp(`^${name} +\\S+ +\\d+( +0\\.9\\d+){3}$`, "m"));
  }
});

test("a study outlives a killed aggregator, a killed site, a late joiner and a 502", async () => {
  const names = [...three, "d", "coordinator"];
  const { file, study } = roster(names);
  const port = await freePort();
  const front = await proxy(port);
  const { aggregate, join, model, log } = study("faults", `ws://127.0.0.1:${String(front.port)}`, [
    ...["--no-noise", "--set", "trees=100,depth=2", "--coordinator", file("coordinator.pub")],
  ]);
  const flags = ["--listen", `127.0.0.1:${String(port)}`, "--wait-lost", "0.5"];
  let aggregator = await aggregate([...flags, "--wait", "0"]);
  const [a, b, c] = [join("a"), join("b"), join("c")];

  await aggregator.says(/"sum","rounds":5,/);
  await aggregator.kill();
  appendFileSync(log, Buffer.from([200, 0, 0]));
  aggregator = await aggregate(flags);
  await aggregator.says(/"sum"/);
  await c.kill();
  await a.says(/Waiting for Site c and Site d\./);

  front.down = true;
  for (const drop of front.links) drop();
  await b.says(/the server answers 502/);
  front.down = false;
  const rest = [join("d"), join("c")];
  for (const party of [a, b, ...rest]) await party.succeeds();
  await join("coordinator", []).succeeds();
  await aggregator.succeeds();
  sameModels(model, names);

  // Histograms are full of zeros and small counts, and trees of floats: none of that shows.
  const heard = Buffer.concat([...front.up.flatMap(unmasked), ...front.back, readFileSync(log)]);
  ok(heard.length > 4 * readFileSync(log).length);
  ok(!heard.includes(Buffer.alloc(24)), "a run of zeros is in the clear");
  ok(!heard.includes(readFileSync(file("a.tsv")).subarray(10, 26)), "a row is in the clear");
  const trained = readFileSync(model("a"));
  for (let at = 0; at + 24 <= trained.length; at += 61)
    ok(!heard.includes(trained.subarray(at, at + 24)));
});

test("over TLS a site checks the certificate, and off loopback there is no study without it", async () => {
  const { file, study } = roster(three);
  const port = String(await freePort());
  const { aggregate, join, model, path } = study("tls", `wss://localhost:${port}/varfed`, short);
  refused(["aggregate", path], 2, /TLS is required/);
  refused(["aggregate", path, "--listen", `0.0.0.0:${port}`], 2, /TLS is required/);
  const table = (name: string) => ["--data", file(`${name}.tsv`)];

  const other = certificate(file, "other.example");
  const impostor = await aggregate(other.flags);
  const [untrusting, misled] = [join("a"), join("b", [...table("b"), ...other.trust])];
  await untrusting.says(/certificate is not trusted/);
  await misled.says(/no alternative certificate subject name matches.* 'localhost'/);
  ok(!impostor.said().includes("connected"));
  await Promise.all([untrusting.kill(), misled.kill()]);
  equal(await impostor.kill("SIGTERM"), 0);

  const right = certificate(file, "localhost");
  const aggregator = await aggregate(right.flags);
  const sites = three.map((name) => join(name, [...table(name), ...right.trust]));
  for (const party of [...sites, aggregator]) await party.succeeds();
  sameModels(model, three);
});

test("nothing is sent or reserved without consent, and the ledger stops at the limit", async () => {
  const { file, study } = roster(three);
  const address = await loopback();
  const first = study("first", address);
  const aggregator = await first.aggregate();
  const args = (of: typeof first) => [...of.joinArgs("b"), "--data", file("b.tsv")];
  refused(args(first), 1, /ε = 3[^]*you did not agree/, "no\n");
  refused(args(first), 1, new RegExp(`give --accept ${first.fingerprint}`));
  refused([...args(first), "--accept", "0000"], 1, /not this study's fingerprint/);
  refused([...args(first), "--least-cohort", "4"], 1, /least cohort is 4/);
  refused(args(study("exact", address, short)), 1, /--allow-no-noise/, "yes\n");
  refused(
    [...first.joinArgs("b"), "--data", file("other.tsv", "label\tx\n1\t2\n0\t3\n")],
    1,
    /\by\b/,
  );
  const state = readdirSync(file()).find((name) => name.startsWith("varfed-site-")) ?? "";
  ok(!existsSync(file(`${state}/ledger.json`)));
  ok(!aggregator.said().includes("connected"));

  const site = first.join("b", ["--data", file("b.tsv"), "--total-epsilon", "4"]);
  await site.says(/Waiting for Site a and Site c/);
  refused(args(first), 1, /another varfed is already running/);
  await site.kill();
  refused(args(study("second", address)), 1, /past its total limit of 4/, "yes\n");
  const resumed = background(args(first));
  await resumed.says(/Waiting for/);

  const ledger = ["ledger", "--key", file("b.key")];
  refused([...ledger, "--withdraw", first.path], 1, /another varfed is already running/);
  await resumed.kill();
  const saved = file("saved.json", readFileSync(file(`${state}/ledger.json`)));
  match(varfed(ledger), /\t3\treserved\t.\tfirst\n/);
  match(varfed([...ledger, "--withdraw", first.path]), /\t0\tspent\t/);
  match(varfed([...ledger, "--restore", saved]), /\t0\tspent\t/);
  refused(["ledger", "--key", file("c.key"), "--restore", saved], 1, /not that of Site c/);
});

test("a creator cannot sign a study that its own ledger would refuse", () => {
  const { file, study } = roster(three);
  const costly = () => study("costly", "ws://127.0.0.1:1", ["--epsilon", "9"]);
  throws(costly, /largest is 8/);
  ok(!existsSync(file("costly.json")));
  varfed(["ledger", "--key", file("a.key"), "--largest-epsilon", "9"]);
  costly();
});

test("a site is told what the noise protects, keeps its own log, and cannot run a study twice", async () => {
  const { file, study } = roster(three);
  const { aggregate, join, model, path, fingerprint, log } = study("once", await loopback());
  const named = generatedTable(0).replace(/^(?=.)/gm, (_, at) =>
    at ? `H${at % 7}\t` : "Hospital No\t",
  );
  const data = ["--data", file("named.tsv", named)];
  refused(
    ["join", path, "--key", file("a.key"), "--accept", fingerprint, "--data", file("a.tsv")],
    1,
    /No column is read as the patient[^]*300 rows name no patient[^]*--protect-rows/,
  );
  data.push("--patient-column", "Hospital No");
  const said = attempt(["study", "check", path, ...data]).stderr;
  match(said, /Columns read: .*Hospital No/);
  match(said, /patient column is .Hospital No., with 7 patients/);

  const aggregator = await aggregate();
  const sites = [join("a", data), join("b"), join("c")];
  for (const party of [...sites, aggregator]) await party.succeeds();
  const [, copy = ""] = /copy of the log is (\S+)\.\n/.exec(sites[0]?.said() ?? "") ?? [];
  varfed(["study", "check", path, "--key", file("b.key"), "--log", copy, "-o", model("audit")]);
  sameModels(model, ["a", "audit"]);
  const ledger = () => rows(varfed(["ledger", "--key", file("a.key")]));
  const [spent] = ledger();
  ok(spent?.state === "spent" && Number(spent.epsilon) > 1 && Number(spent.epsilon) < 3);
  await join("a", data).succeeds();

  // With the ledger alone, against an aggregator that starts from nothing.
  rmSync(copy);
  rmSync(copy.replace(/vflog$/, "record"));
  rmSync(log);
  await aggregate();
  await join("a", data).says(/after 0 rounds: too few sites have privacy budget left/);
  deepEqual(ledger(), [spent]);
});

test("under noise, one patient's rows never strike out another's", () => {
  const { file, study } = roster(three);
  const lines = ["1\t5\tann\t1", "1\t5\tbob\t1", "1\t5\tcyd\t0", "1\t9\tann\t0", "1\t9\tann\t0"];
  const header = "chrom\tpos\tpatient\tlabel\tref\talt\tx\ty\n";
  const table = file(
    "patients.tsv",
    header + lines.map((line) => `${line}\tA\tG\t1\t2\n`).join(""),
  );
  const read = (title: string, flags: string[]) =>
    attempt(["study", "check", study(title, "ws://127.0.0.1:1", flags).path, "--data", table])
      .stderr;
  match(read("noised", []), /2 pathogenic\D+2 benign/);
  match(read("exact", short), /0 pathogenic\D+1 benign/);
});

test("heartbeats do not wait on training", async () => {
  const { file, study } = roster(three);
  const port = await freePort();
  const front = await proxy(port);
  const { aggregate, join } = study("slow", `ws://127.0.0.1:${String(front.port)}`, [
    ...["--no-noise", "--learner", "mlp", "--set", "local_epochs=1000,batch_size=1"],
  ]);
  file("a.tsv", generatedTable(0, 100_000));
  const aggregator = await aggregate(["--listen", `127.0.0.1:${String(port)}`]);
  for (const name of three) join(name);
  await until("a heartbeat", () => heartbeats(front) > 0);
  ok(!aggregator.said().includes("disconnected"));
});

test("at the deadline everyone stops, and says who was missing", async () => {
  const { study } = roster(three);
  const { aggregate, join, model } = study("late", await loopback(), ["--days", "0.00004"]);
  const aggregator = await aggregate();
  const site = join("a");
  equal(await aggregator.ended, 1);
  match(aggregator.said(), /deadline has passed, with (Site a, )?Site b and Site c missing/);
  equal(await site.ended, 1);
  match(site.said(), /deadline/);
  ok(!existsSync(model("a")));
});

test("a key is private, is never overwritten, and may have a passphrase", () => {
  const { file } = roster(three);
  equal(statSync(file("a.key")).mode & 0o777, 0o600);
  refused(["key", "new", "-o", file("a.key")], 1, /already exists/);
  equal(varfed(["key", "show", file("a.key")]), readFileSync(file("a.pub"), "utf8"));

  const inFolder = (args: string[], passphrase: string) =>
    execFileSync(command, args, {
      cwd: file(),
      env: { ...process.env, VARFED_PASSPHRASE: passphrase },
      stdio: "pipe",
    });
  inFolder(["key", "new", "--passphrase"], "four whole words here");
  inFolder(["study", "new", "a.pub", "b.pub", "--data", "a.tsv"], "four whole words here");
  const check = (key: string) => ["study", "check", file("study.json"), "--key", file(key)];
  refused(check("site.key"), 1, /needs a passphrase/);
  refused(check("c.key"), 1, /not on the roster/);
  chmodSync(file("a.key"), 0o644);
  refused(check("a.key"), 1, /chmod 600/);
});

test("no output replaces a key, a study file, a ledger or a log, whatever it is called", () => {
  const file = scratch();
  const table = file("rows.tsv", generatedTable(0));
  const released = ["plain_key.json", "locked_key.json", "study.json", "ledger.json"];
  for (const name of [...released, "study.vflog"]) {
    const bytes = readFileSync(`${root}/tests/core/federate/version1/${name}`);
    refused(["train", table, "-o", file("model", bytes)], 1, /could not be made again/);
    deepEqual(readFileSync(file("model")), bytes);
  }
});

/** What the audit of a stored study says. Their rows were generated. Never write their files again. */
function auditOf(folder: string) {
  const stored = (name: string) => `${root}/tests/command/${folder}/${name}`;
  const file = scratch();
  const key = file("a.key", readFileSync(stored("a.key")));
  chmodSync(key, 0o600);
  const { status, stderr } = attempt([
    ...["study", "check", stored("study.json"), "--key", key],
    ...["--log", stored("study.vflog"), "-o", file("again.vfmodel")],
  ]);
  equal(status, 0, stderr);
  return stderr;
}

test("a log of 0.1.0 replays from the models that were bundled then", () => {
  match(auditOf("started-from-0.1.0"), /The log is sound: 3 rounds/);
});

test("a log with six sums of version 1 and then six of version 2 replays", () => {
  match(auditOf("upgraded-study"), /The log is sound: 12 rounds/);
});
