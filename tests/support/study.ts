// Real studies for the tests: keys, a study file, and an aggregator and sites as processes.
import { ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { command, scratch, varfed } from "./command.ts";

export { freePort } from "../../scripts/free-port.ts";

export async function until(what: string, holds: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + 120_000;
  while (!(await holds())) {
    ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(10);
  }
}

const running = new Set<ReturnType<typeof spawn>>();

/** Ends whatever `background` started that is still running. Call it when a test ends. */
export function killAll() {
  for (const child of running) child.kill("SIGKILL");
}
process.on("exit", killAll);

/** Starts varfed, and does not wait for it. */
export function background(args: string[]) {
  const child = spawn(command, args, { stdio: ["ignore", "ignore", "pipe"] });
  running.add(child);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (more: string) => (said += more));
  const ended = once(child, "close").then(([status]) => {
    running.delete(child);
    return status as number | null;
  });
  return {
    pid: child.pid,
    /** Its exit status. */
    ended,
    said: () => said,
    says: (pattern: RegExp) =>
      until(String(pattern), () => {
        ok(pattern.test(said) || running.has(child), `ended without ${String(pattern)}:\n${said}`);
        return pattern.test(said);
      }),
    succeeds: async () => {
      ok((await ended) === 0, said);
    },
    kill: (signal: NodeJS.Signals = "SIGKILL") => (child.kill(signal), ended),
  };
}

/** A generated feature table in which `x` and `y` tell the labels apart. */
export function generatedTable(seed: number, rows = 300) {
  let state = seed + 1;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const lines = Array.from({ length: rows }, (_, row) => {
    const value = (shift: number) => (uniform() + uniform() + shift).toFixed(4);
    return `${String(row % 2)}\t${value((row % 2) / 2)}\t${value(-(row % 2) / 2)}`;
  });
  return `label\tx\ty\n${lines.join("\n")}\n`;
}

/** Keys for sites that are named by `names`, each with a generated table, in a new folder. */
export function roster(names: string[]) {
  const file = scratch();
  names.forEach((name, at) => {
    varfed(["key", "new", "--name", `Site ${name}`, "-o", file(`${name}.key`)]);
    file(`${name}.tsv`, generatedTable(at));
  });
  const [creator = ""] = names;

  /** A study of them all, signed by the first. It trains on the tables unless given a pack. */
  function study(title: string, address: string, more: string[] = []) {
    const path = file(`${title}.json`);
    const features = more.includes("--pack") ? [] : ["--data", file(`${creator}.tsv`)];
    varfed([
      ...["study", "new", ...names.map((name) => file(`${name}.pub`))],
      ...["--key", file(`${creator}.key`), "--aggregator", address, "-o", path],
      ...features,
      ...more,
    ]);
    return studyOf(title);
  }

  /** The study in the file TITLE.json, whoever made it. */
  function studyOf(title: string) {
    const path = file(`${title}.json`);
    const terms = varfed(["study", "check", path]);
    const fingerprint = /Fingerprint: (\S+)/.exec(terms)?.[1] ?? "";
    const model = (name: string) => file(`${title}-${name}.vfmodel`);
    const log = file(`${title}.vflog`);
    const joinArgs = (name: string) => [
      "join",
      path,
      "--key",
      file(`${name}.key`),
      "-o",
      model(name),
      "--protect-rows",
    ];
    const unattendedArgs = (name: string, flags = ["--data", file(`${name}.tsv`)]) => [
      ...[...joinArgs(name), "--accept", fingerprint, "--threads", "1", ...flags],
      ...(terms.includes("NO NOISE") ? ["--allow-no-noise"] : []),
    ];
    return {
      path,
      fingerprint,
      model,
      log,
      joinArgs,
      unattendedArgs,
      aggregate: async (flags: string[] = []) => {
        const aggregator = background(["aggregate", path, "--log", log, ...flags]);
        await aggregator.says(/"listening"/);
        return aggregator;
      },
      join: (name: string, flags?: string[]) => background(unattendedArgs(name, flags)),
    };
  }
  return { file, study, studyOf };
}
