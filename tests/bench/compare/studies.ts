// A default study of the eight real sites, beside Flower's SecAgg+ with the same rounds and lengths.
import { chromium, type Page } from "playwright-core";
import { launch } from "puppeteer-core";
import { addPack, findBrowser, serve } from "../../support/browser.ts";
import { command, realPack, scratch } from "../../support/command.ts";
import * as federate from "../../support/federate.ts";
import { freePort } from "../../support/study.ts";
import { panelSites } from "./inputs.ts";
import { flower, median, output, type Ratio } from "./measure.ts";

interface Event {
  time: number;
  event: string;
  detail?: string;
}

/** From the aggregator's account: each sum's length, and the seconds since the last site came. */
function account(said: string) {
  const events = said
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line) as Event);
  const last = (name: string) => events.findLast(({ event }) => event === name)?.time ?? NaN;
  return {
    lengths: events
      .filter(({ event }) => event === "sum")
      .map(({ detail = "" }) => Number(/(\d+) values/.exec(detail)?.[1])),
    connected: last("finished") - last("connected"),
  };
}

async function newStudy() {
  const sites = panelSites(8);
  const address = `ws://127.0.0.1:${await freePort()}`;
  return { ...sites, ...sites.study("bench", address, ["--pack", realPack()]) };
}

async function asProcesses() {
  const { names, file, aggregate, unattendedArgs } = await newStudy();
  // Node copies its own large process for each one that it starts, which is no part of a study.
  const forEachSite = ["-a", file("sites", names.join("\n")), "-P", "0", "-I", "{}", command];
  const join = unattendedArgs("{}", ["--data", file("{}.tsv"), "--pack", realPack()]);
  const start = performance.now();
  const aggregator = await aggregate();
  output("xargs", [...forEachSite, ...join]);
  await aggregator.succeeds();
  return { whole: (performance.now() - start) / 1000, ...account(aggregator.said()) };
}

/**
 * A browser that runs on by itself once `steps` are done. While Playwright is attached, every
 * message on a socket is copied to it, on the cores that the sites are sharing.
 */
async function leftAlone(steps: (page: Page) => Promise<void>) {
  const browser = await launch({
    executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--no-sandbox", "--disable-gpu", "--disable-quic", "--window-size=1366,768"],
    userDataDir: scratch()(),
    targetFilter: () => false,
    waitForInitialPage: false,
  });
  const driver = await chromium.connectOverCDP(browser.wsEndpoint(), { isLocal: true });
  const [page] = driver.contexts().flatMap((context) => context.pages()) as [Page];
  page.setDefaultTimeout(90_000);
  await steps(page);
  await driver.close();
  return browser;
}

async function inChromium() {
  const { names, file, path, aggregate } = await newStudy();
  const aggregator = await aggregate();
  using server = await serve();
  await using browsers = new AsyncDisposableStack();
  for (const name of names) {
    const browser = await leftAlone(async (page) => {
      await page.goto(server.address);
      await addPack(page, realPack());
      await federate.restoreKey(page, file(`${name}.key`));
      await federate.join(page, path, file(`${name}.tsv`));
    });
    browsers.defer(() => browser.close());
  }
  await aggregator.succeeds();
  return account(aggregator.said()).connected;
}

export async function studies(): Promise<Ratio[]> {
  const runs = [await asProcesses(), await asProcesses(), await asProcesses()];
  const peers = runs.map(({ lengths }) => flower("apart", lengths));
  const wasm = median([await inChromium(), await inChromium(), await inChromium()]);
  const row = (measure: "whole" | "connected") => ({
    peer: "Flower SecAgg+",
    peerSeconds: median(peers.map((one) => one[measure])),
    native: median(runs.map((one) => one[measure])),
  });
  return [
    { work: `A default study of 8 sites, in ${runs[0]?.lengths.length} sums`, ...row("whole") },
    { work: "… from when the last site connects", ...row("connected"), wasm },
  ];
}
