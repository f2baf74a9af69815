import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { launchChromium, openPage } from "./browser.js";
import { startDemo } from "./satchel.js";

/** @import { Locator, Page } from "playwright-core" */

const patience = 60_000;

/**
 * Starts a demo server and a browser for the dashboard's tests and benchmark.
 * @param {...string} flags More flags for the server.
 */
export async function startDashboard(...flags) {
  const demo = await startDemo(...flags);
  const [browser, admin] = await Promise.all([launchChromium(), demo.token("--role", "admin")]);

  /**
   * Calls the API as an admin, as a game's server would, and returns the data.
   * @type {(query: string, variables?: object) => Promise<any>}
   */
  async function api(query, variables) {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${admin}` };
    const { data, errors } = await (await fetch(`${demo.url}/graphql`, { method: "POST", headers, body: JSON.stringify({ query, variables }) })).json();
    assert.equal(errors, undefined);
    return data;
  }

  /**
   * Signs in by link and goes to an address. The test fails on an uncaught error, a breach of the
   * content policy, or a request to another origin.
   * @type {(t: import("node:test").TestContext, address: string, token?: string) => Promise<Page>}
   */
  async function open(t, address, token = admin) {
    const { page, problems } = await openPage(t, browser);
    page.setDefaultTimeout(patience);
    page.on("request", (request) => new URL(request.url()).origin === demo.url || problems.push(request.url()));
    // The browser logs each refused or cut API call, which some tests ask for.
    const expected = /^Failed to load resource: (net::ERR_FAILED|.* 401)/;
    t.after(() => assert.deepEqual(problems.filter((problem) => !expected.test(problem)), []));
    await page.goto(`${demo.url}/#token=${token}`);
    await page.getByRole("heading", { level: 1 }).waitFor();
    if (address) await page.goto(`${demo.url}/#/${address}`);
    return page;
  }

  /** @type {(playerId: string, ...operations: object[]) => Promise<unknown>} */
  const apply = (playerId, ...operations) =>
    api("mutation ($playerId: ID!, $operations: [Operation!]!) { createPlayer(id: $playerId) { id } apply(playerId: $playerId, operations: $operations) { version } }", { playerId, operations });

  return { demo, browser, admin, api, apply, open, stop: () => Promise.all([browser.close(), demo.stop()]) };
}

/**
 * Reads until the value is the wanted one, and fails with the last one if it never is.
 * @type {(read: () => Promise<unknown>, wanted: unknown) => Promise<void>}
 */
export async function eventually(read, wanted) {
  const deadline = Date.now() + patience;
  let value = await read();
  for (; !isDeepStrictEqual(value, wanted) && Date.now() < deadline; value = await read()) await setTimeout(25);
  assert.deepEqual(value, wanted);
}

/** @type {(locator: Locator, texts: string[]) => Promise<void>} */
export const shows = (locator, texts) => eventually(() => locator.allTextContents(), texts);

/** @type {(within: Page | Locator, name: string) => Promise<void>} */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/**
 * Fills the open dialog's fields by label, submits it, and waits for it to close.
 * @type {(page: Page, action: string, fields?: Record<string, string>) => Promise<void>}
 */
export async function submit(page, action, fields = {}) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  await press(dialog, action);
  await dialog.waitFor({ state: "detached" });
}

/**
 * Presses a button, and returns the text of the file that it saves.
 * @type {(page: Page, name: string) => Promise<string>}
 */
export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFile(await download.path(), "utf8");
}
