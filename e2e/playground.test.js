import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchChromium, openPage } from "./support/browser.js";
import { root, startDemo } from "./support/satchel.js";

/** @import { Browser, Page } from "playwright-core" */

/** @type {import("./support/satchel.js").Demo} */
let demo;
/** @type {Browser} */
let browser;

before(async () => {
  demo = await startDemo();
  browser = await launchChromium();
});
after(() => Promise.all([browser?.close(), demo?.stop()]));

const folder = join(root, "internal", "playground");

/** @param {Page} page */
const storedToken = (page) => page.evaluate(() => sessionStorage.getItem("satchel.token"));

/** @param {Page} page */
const editorShown = (page) => page.locator(".graphiql-query-editor .CodeMirror").waitFor();

/**
 * Waits until one of GraphiQL's editors holds some text, and returns all that it holds.
 * @param {Page} page
 * @param {string} pane
 * @param {string} part
 */
async function editorText(page, pane, part) {
  const found = await page.waitForFunction(
    ([pane, part]) => {
      const text = document.querySelector(`${pane} .CodeMirror`)?.CodeMirror.getValue();
      return text?.includes(part) && text;
    },
    [pane, part],
  );
  return found.jsonValue();
}

/**
 * Runs a tab that has not run yet, and returns the result shown, with item ids as "*".
 * @param {Page} page
 */
async function runTab(page) {
  // GraphiQL parses a tab a moment after showing it, and until then would run the last tab's operation.
  await page.waitForFunction(() => {
    const editor = document.querySelector(".graphiql-query-editor .CodeMirror").CodeMirror;
    return editor.documentAST?.loc.source.body === editor.getValue();
  });
  await page.getByRole("button", { name: /^Execute query/ }).click();
  return JSON.parse(await editorText(page, ".result-window", "{"), (key, value) =>
    ["id", "itemId"].includes(key) && /^[\w-]{16,}$/.test(value) ? "*" : value,
  );
}

/** @param {string} example A file's name in examples. */
async function expectedResult(example) {
  return { data: JSON.parse(await readFile(join(folder, "testdata", example.replace(".graphql", ".json")), "utf8")) };
}

test("the printed link opens a tab for each example, and each one runs", async (t) => {
  const { page, problems } = await openPage(t, browser);
  await page.goto(demo.playgroundLink);
  await editorShown(page);
  const examples = (await readdir(join(folder, "examples"))).sort();
  const tabs = page.locator(".graphiql-tab-button");
  assert.equal(await tabs.count(), examples.length);
  for (const [index, example] of examples.entries()) {
    await tabs.nth(index).click();
    await editorText(page, ".graphiql-query-editor", await readFile(join(folder, "examples", example), "utf8"));
    assert.deepEqual(await runTab(page), await expectedResult(example), example);
  }
  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await page.getByRole("link", { name: "Inventory", exact: true }).waitFor();
  assert.deepEqual(problems, []);
});

test("the token leaves the address, lasts through a reload, and stays out of lasting storage", async (t) => {
  const { page } = await openPage(t, browser);
  const token = demo.playgroundLink.split("#token=")[1];
  await page.goto(demo.playgroundLink);
  await editorShown(page);
  assert.equal(page.url(), `${demo.url}/playground`);
  await page.reload();
  await editorShown(page);
  assert.deepEqual(await runTab(page), await expectedResult("10-items.graphql"));
  assert.equal(await storedToken(page), token);
  assert.ok(!JSON.stringify(await page.context().storageState()).includes(token));
});

test("without a token the page explains, and takes a pasted one", async (t) => {
  const { page, problems } = await openPage(t, browser);
  await page.goto(`${demo.url}/playground/`);
  await page.getByText("satchel token --role admin").waitFor();
  const token = await demo.token("--role", "player", "--player", "player0");
  await page.getByLabel("Token").fill(` ${token.slice(0, 40)} ${token.slice(40)}`);
  await page.getByRole("button", { name: "Sign in" }).click();
  await editorShown(page);
  assert.deepEqual(await runTab(page), await expectedResult("10-items.graphql"));
  assert.deepEqual(problems, []);
});

test("a refused token is forgotten, and the printed link then works in the same tab", async (t) => {
  const { page } = await openPage(t, browser);
  await page.goto(`${demo.url}/playground#token=cut-short…`);
  await page.getByText("The server refused the token").waitFor();
  assert.equal(await storedToken(page), null);
  await page.goto(demo.playgroundLink);
  await editorShown(page);
  assert.deepEqual(await runTab(page), await expectedResult("10-items.graphql"));
});

const altered = (route) =>
  route.fulfill({ contentType: "text/javascript", body: "window.altered = true", headers: { "Access-Control-Allow-Origin": "*" } });
for (const [name, files, answer] of [
  ["the CDN is out of reach", "**/npm/**", (route) => route.abort()],
  ["the style sheet is missing", "**/graphiql.min.css", (route) => route.abort()],
  ["a script differs from its hash", "**/graphiql.min.js", altered],
]) {
  test(`the page says so when ${name}`, async (t) => {
    const { page } = await openPage(t, browser);
    await page.route(files, answer);
    await page.goto(demo.playgroundLink);
    await page.getByRole("heading", { name: "GraphiQL could not be loaded" }).waitFor();
    assert.equal(page.url(), `${demo.url}/playground`);
    assert.equal(await page.evaluate(() => window.altered), undefined);
  });
}

test("the content policy stops inline scripts", async (t) => {
  const { page } = await openPage(t, browser);
  await page.goto(`${demo.url}/playground`);
  await assert.rejects(page.addScriptTag({ content: "window.inline = true" }), /Content Security Policy/);
});
