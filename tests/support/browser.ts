// Serves the built page on loopback and drives it in Chromium.
import { deepEqual } from "node:assert/strict";
import { once } from "node:events";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium, type BrowserContextOptions, type Page } from "playwright-core";
import { root, scratch } from "./command.ts";

/** A browser on PATH, unless a variable such as $CHROMIUM names it. */
export function findBrowser(variable: string, names: string[]) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? paths.find((path) => existsSync(path));
  if (!found) throw new Error(`Install ${names[0]}, or set $${variable}.`);
  return found;
}

/** The files of a certificate and of its key. */
export interface Certificate {
  path: string;
  key: string;
}

/** With a certificate, which must be localhost's, it speaks HTTPS. */
export async function listen(answer: RequestListener, tls?: Certificate) {
  const requests: string[] = [];
  const note: RequestListener = (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    answer(request, response);
  };
  const server = tls
    ? createSecureServer({ cert: readFileSync(tls.path), key: readFileSync(tls.key) }, note)
    : createServer(note);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  const { port } = server.address() as AddressInfo;
  const address = `${tls ? "https://localhost" : "http://127.0.0.1"}:${port}/`;
  return { address, requests, stop, [Symbol.dispose]: stop };
}

const types: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** The address of the page that is one file. */
export const singleFile = pathToFileURL(join(root, "dist/varfed.html")).href;

/** A plain static host. `requests` lists all that reached it. */
export const serve = (folder = join(root, "dist/web"), tls?: Certificate) =>
  listen((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const path = join(folder, pathname.replace(/\/$/, "/index.html"));
    if (!existsSync(path)) return void response.writeHead(404).end();
    response.writeHead(200, {
      "Content-Type": types[extname(path)] ?? "application/octet-stream",
      "Content-Length": statSync(path).size,
      "Access-Control-Allow-Origin": "*",
    });
    createReadStream(path).pipe(response);
  }, tls);

/**
 * Chromium with a profile of its own on disk, as a user has. Take it with `await using`: it then
 * closes, and fails the test if the page threw, logged anything or broke its security policy.
 */
export async function openBrowser(
  address: string,
  { args = [], ...options }: BrowserContextOptions & { args?: string[] } = {},
) {
  const profile = scratch()();
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--disable-gpu", "--disable-quic", ...args],
    viewport: { width: 1366, height: 768 },
    ...options,
  });
  context.setDefaultTimeout(90_000);
  /** A test that provokes a message takes it out of this list. */
  const logged: string[] = [];
  context.on("console", (message) => logged.push(message.text()));
  context.on("weberror", (failure) => logged.push(String(failure.error())));
  const page = context.pages()[0] ?? (await context.newPage());
  page.on("dialog", (dialog) => void dialog.accept());
  await page.goto(address);
  return {
    context,
    page,
    profile,
    logged,
    async [Symbol.asyncDispose]() {
      await context.close();
      deepEqual(logged, []);
    },
  };
}

/** Serves the built page, and opens it at `place`, such as #train. Take it with `await using`. */
export async function visit(place = "", options?: Parameters<typeof openBrowser>[1]) {
  const server = await serve();
  const browser = await openBrowser(server.address + place, options);
  async function leave() {
    server.stop();
    await browser[Symbol.asyncDispose]();
  }
  return { ...browser, server, [Symbol.asyncDispose]: leave };
}

export type Visit = Awaited<ReturnType<typeof visit>>;

/** One visit for all the tests of a file. */
export async function sharedVisit(place = "") {
  const browser = await visit(place);
  after(browser[Symbol.asyncDispose]);
  return browser;
}

export async function show(page: Page, screen: string) {
  const link = page.getByRole("navigation").getByRole("link", { name: screen });
  await link.click();
  await link.and(page.locator("[aria-current=page]")).waitFor();
}

export const press = (page: Page, name: string) =>
  page.getByRole("button", { name, exact: true }).click();

/** Gives files to the FileButton or DropZone with this label. */
export const choose = (page: Page, label: string, files: string | string[]) =>
  page.locator(`.screen:not([hidden]) input[aria-label="${label}"]`).setInputFiles(files);

/** Adds a pack on the Data screen, and waits until that is done. */
export async function addPack(page: Page, path: string) {
  await show(page, "Data");
  await choose(page, "Add a pack", path);
  await page.locator(".chosen button:enabled", { hasText: "Verify" }).first().waitFor();
}

/** The file that pressing a button downloads. */
export async function downloaded(page: Page, button: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

/** Runs axe-core on what is showing, in light and in dark. */
export async function checkAccessibility(page: Page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    deepEqual(found, [], `in ${colorScheme} colours`);
  }
}
