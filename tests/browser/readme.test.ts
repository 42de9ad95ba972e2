// What a new user does: the README's first command, in a clone that has no real data beside it.
import { equal, match } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as ui from "../support/browser.ts";
import { root, run, scratch } from "../support/command.ts";
import { scored } from "../support/scoring.ts";

// It compiles everything where the compiler's cache is cold.
const timeout = 3_600_000;

test(
  "a clone serves a page that scores, and skips the tests of real data",
  { timeout },
  async () => {
    const file = scratch();
    equal(run("git", ["clone", "--quiet", pathToFileURL(root).href, file("varfed")]).status, 0);
    const [start = ""] =
      /(?<=```sh\n)[^#]+/.exec(readFileSync(file("varfed/README.md"), "utf8")) ?? [];
    const place = {
      cwd: file("varfed"),
      env: { ...process.env, CI: undefined, VARFED_DATA: undefined, NODE_TEST_CONTEXT: undefined },
    };

    const server = spawn("bash", ["-c", `${start} --port 0 2>&1`], { ...place, detached: true });
    try {
      const lines: string[] = [];
      for await (const line of createInterface(server.stdout)) {
        lines.push(line);
        if (line.startsWith("varfed is at ")) break;
      }
      match(lines.slice(-30).join("\n"), /varfed is at http:\/\/127\.0\.0\.1:\d+\/$/);
      await using browser = await ui.openBrowser(lines.at(-1)?.split(" ").at(-1) ?? "");
      await ui.press(browser.page, "Try an example");
      match(await scored(browser.page), /damaging/);
    } finally {
      // The whole group, since npm starts the server.
      if (server.pid && server.exitCode === null) process.kill(-server.pid);
    }

    const tests = spawn(
      "./dev",
      ["run", "node", "--test", "tests/command/score-real.test.ts"],
      place,
    );
    const [printed, [status]] = await Promise.all([
      tests.stdout.toArray(),
      once(tests, "exit") as Promise<[number]>,
    ]);
    equal(status, 0);
    match(printed.join(""), /skipped: no real data/);
  },
);
