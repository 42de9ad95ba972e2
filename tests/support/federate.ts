// Steps on the Federate screen.
import type { Page } from "playwright-core";
import { choose, downloaded, press, show } from "./browser.ts";
import { rows } from "./command.ts";

export const passphrase = "four whole words here";

const screen = (page: Page) => page.locator(".federate-screen");
export const sees = (page: Page, text: string | RegExp) =>
  screen(page).getByText(text).first().waitFor();
export const refusal = (page: Page, text: string | RegExp) =>
  screen(page).getByRole("alert").filter({ hasText: text }).waitFor();

async function lockKey(page: Page, button: string) {
  await page.getByLabel("New passphrase").fill(passphrase);
  await page.getByLabel("The same again").fill(passphrase);
  await press(page, button);
  await sees(page, "Privacy ledger");
}

/** Returns the public key. */
export async function createKey(page: Page, name: string) {
  await show(page, "Federate");
  await page.getByLabel("Your institution").fill(name);
  await lockKey(page, "Create the key");
  return page.getByLabel("Public key").inputValue();
}

/** From a key file without a passphrase. */
export async function restoreKey(page: Page, path: string) {
  await show(page, "Federate");
  await choose(page, "Restore from a backup", path);
  await sees(page, "Use a key in one place only");
  await lockKey(page, "Restore the key");
}

export async function chooseRows(page: Page, path: string) {
  await choose(page, "Choose classifications", path);
  await screen(page).locator(".rows-used").waitFor();
}

/** Ticks whatever consent is asked for, and presses the button. */
export async function submit(
  page: Page,
  button: "Agree and join" | "Resume" | "Compare",
  typed = passphrase,
) {
  await page.getByLabel("Your key's passphrase").waitFor();
  if (await screen(page).locator(".rows-used").count())
    await screen(page).locator(".rows-in-use").waitFor();
  for (const box of await screen(page).locator(".tick input").all()) await box.check();
  await page.getByLabel("Your key's passphrase").fill(typed);
  await press(page, button);
}

export async function join(page: Page, invitation: string, data: string) {
  await choose(page, "Open an invitation", invitation);
  await chooseRows(page, data);
  await submit(page, "Agree and join");
}

/** Waits for the end, and returns the model. Throws the page's message if it goes wrong. */
export async function finishedModel(page: Page) {
  const end = screen(page).locator(".model-hash, [role=alert], .phase:has-text('Stopped')").first();
  await end.waitFor({ timeout: 300_000 });
  const said = await screen(page).locator("[role=alert], .phase").allInnerTexts();
  if (said.some((text) => /^Stopped|has left/.test(text))) throw new Error(said.join("\n"));
  return (await downloaded(page, "Save the model")).bytes;
}

export const sentList = async (page: Page) =>
  rows((await downloaded(page, "Save the whole list")).bytes.toString());

/** Records, as the browser saw it, the sockets that the page opens and the size of each message. */
export function watchSockets(page: Page) {
  const seen = { addresses: [] as string[], sizes: [] as number[] };
  page.on("websocket", (socket) => {
    seen.addresses.push(socket.url());
    socket.on("framesent", ({ payload }) => seen.sizes.push(payload.length));
  });
  return seen;
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
