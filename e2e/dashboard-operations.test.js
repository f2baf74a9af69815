import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { downloaded, eventually, press, shows, startDashboard, submit } from "./support/dashboard.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

const potionPrice = async () => (await site.api(`{ prototype(id: "potion") { price } }`)).prototype.price;

async function rollBackAfter(t) {
  const { revision } = (await site.api("{ catalogStatus { revision } }")).catalogStatus;
  t.after(() => site.api("mutation ($revision: Int!) { rollbackCatalog(revision: $revision) { revision } }", { revision }));
}

/** Replaces the catalog with some files' texts, by name, until the test ends. */
async function publish(t, texts) {
  await rollBackAfter(t);
  const files = Object.entries(texts).map(([name, text]) => ({ name, base64: btoa(text) }));
  await site.api("mutation ($files: [CatalogFileInput!]!) { publishCatalog(files: $files) { revision } }", { files });
}

test("browses prototypes, shops, recipes and loot", async (t) => {
  const page = await site.open(t, "catalog");
  await page.getByLabel("Search prototypes").fill("bow");
  await shows(page.locator("tbody a span:last-child"), ["Hunting Bow", "Storm Bow"]);
  await page.getByRole("link", { name: "Shops" }).click();
  await page.getByRole("link", { name: "Gem Emporium" }).click();
  await shows(page.getByRole("row", { name: "Treasure Chest" }).getByRole("cell"), ["TCTreasure Chest", "10 a week", "–", "40"]);
  await page.getByRole("link", { name: "Recipes" }).click();
  await shows(page.locator("main h2"), ["Forge an Iron Sword", "Brew a Healing Potion", "Fletch Arrows"]);
  await page.getByRole("link", { name: "Loot" }).click();
  await shows(page.getByRole("row", { name: "Frost Blade" }).locator(".bar"), ["4%"]);
});

test("edits a prototype, compares versions and rolls back", async (t) => {
  const page = await site.open(t, "catalog/prototypes/potion");
  await press(page, "Edit");
  await submit(page, "Publish", { Price: "12", Note: "Dearer potions" });
  assert.equal(await potionPrice(), 12);
  await page.goto(`${site.demo.url}/#/catalog/versions`);
  await shows(page.locator(".difference td"), ["potion price", "10", "12"]);
  await press(page.getByRole("row", { name: "The sample catalog" }), "Roll back");
  await shows(page.locator(".preview td"), ["potion price", "12", "10"]);
  await submit(page, "Roll back");
  assert.equal(await potionPrice(), 10);
});

test("adds and retires a prototype", async (t) => {
  const page = await site.open(t, "catalog");
  await press(page, "New prototype");
  await submit(page, "Publish", { Name: "Lantern", Id: "lantern", Tags: "light, tool", "Largest stack": "3" });
  await press(page, "Retire");
  await submit(page, "Retire");
  assert.deepEqual((await site.api(`{ prototype(id: "lantern") { name tags maxStack price retired } }`)).prototype,
    { name: "Lantern", tags: ["light", "tool"], maxStack: 3, price: null, retired: true });
});

test("gives lifetimes in their own unit, and small averages in full", async (t) => {
  await publish(t, {
    "items.csv": "id,name,expiresIn\nbox,Box,604800\nspark,Spark,10\n",
    "catalog.yaml": `
      containers: [{id: bag, capacity: 10}]
      bundles: [{item: box, table: luck}]
      lootTables: [{id: luck, entries: [{item: spark, weight: 1}, {nothing: true, weight: 999}]}]`,
  });
  const page = await site.open(t, "catalog/loot");
  await shows(page.locator("tbody td"), ["SSpark", "0.1%", "", "1", "0.001"]);
  for (const [id, lifetime] of [["box", "7 days"], ["spark", "10 seconds"]]) {
    await page.goto(`${site.demo.url}/#/catalog/prototypes/${id}`);
    await shows(page.locator("dt:text-is('Lasts') + dd"), [lifetime]);
  }
});

test("a slow answer to an earlier search changes neither the prototypes nor their count", async (t) => {
  const page = await site.open(t, "catalog");
  const { promise: released, resolve: release } = Promise.withResolvers();
  const isSlow = (request) => request.postData()?.includes('"search":"sword"');
  await page.route("**/graphql", async (route) => {
    if (isSlow(route.request())) await released;
    await route.fallback();
  });
  const [slow] = await Promise.all([page.waitForRequest(isSlow), page.getByLabel("Search prototypes").fill("sword")]);
  await page.getByLabel("Search prototypes").fill("storm");
  await shows(page.locator("main footer"), ["1 prototype"]);
  release();
  await (await slow.response()).finished();
  await page.evaluate(() => fetch("/readyz").then((response) => response.text()));
  assert.deepEqual(await page.locator("tbody a span:last-child, main footer").allTextContents(), ["Storm Bow", "1 prototype"]);
});

test("shows why a catalog's files did not load, and offers no editing of them", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "satchel-catalog-"));
  const writePrice = (price) => writeFile(join(folder, "items.csv"), `id,name,price\ntorch,Torch,${price}\n`);
  await writePrice(4);
  const own = await startDashboard("--catalog", folder);
  t.after(() => own.stop().finally(() => rm(folder, { recursive: true })));
  await writePrice("cheap");
  const problem = async () => (await own.api("{ catalogStatus { problem } }")).catalogStatus.problem;
  await eventually(async () => (await problem())?.includes("cheap"), true);
  const page = await own.open(t, "");
  await shows(page.locator(".health .badge"), ["Healthy", "Load error"]);
  await page.locator(".health").getByRole("link", { name: "Catalog" }).click();
  await shows(page.getByRole("alert").locator("pre"), [await problem()]);
  await shows(page.locator(".tabs a, .page-header button"), ["Reload files", "Prototypes", "Shops", "Recipes", "Loot", "Versions"]);
});

test("runs jobs, and saves results in which a formula stays text", async (t) => {
  const ids = ["=1+1", '@a,"b"'];
  await site.api(`mutation { createPrototype(id: "medal", input: {name: "Medal", maxStack: 9}) { id } }`);
  for (const id of ids) await site.api("mutation ($id: ID!) { createPlayer(id: $id) { id } }", { id });
  const page = await site.open(t, "jobs");
  await press(page, "New job");
  await page.getByRole("radio", { name: "Medal" }).check();
  await submit(page, "Start job", { Quantity: "2", Players: [...ids, "-nobody"].join("\n"), Reason: "Tournament" });
  await page.getByText("Done", { exact: true }).waitFor();
  await shows(page.locator(".stat strong"), ["3 of 3", "2", "1"]);
  await shows(page.locator("tbody a"), ["-nobody"]);

  await page.goto(`${site.demo.url}/#/jobs`);
  await press(page, "New job");
  await page.getByLabel("What to do").selectOption("Find who holds an item");
  await page.getByRole("radio", { name: "Medal" }).check();
  await submit(page, "Start job");
  assert.equal(await downloaded(page, "Download CSV"), `\ufeff"playerId","container","quantity"\r\n"'=1+1","bag",2\r\n"'@a,""b""","bag",2\r\n`);
});

test("replaces an item everywhere", async (t) => {
  await site.api(`mutation { createPrototype(id: "relic", input: {name: "Relic"}) { id } }`);
  await site.apply("collector", { grantItem: { prototypeId: "relic" } });
  const page = await site.open(t, "jobs");
  await press(page, "New job");
  await page.getByLabel("What to do").selectOption("Replace an item everywhere");
  await page.getByRole("radio", { name: "Storm Bow" }).check();
  await page.getByLabel("Change this for every player").check();
  await submit(page, "Start job", { "Prototype id to replace": "relic", Reason: "Withdrawn" });
  await page.getByText("No player was refused").waitFor();
  await page.goto(`${site.demo.url}/#/players/collector/history`);
  await shows(page.locator(".timeline h3").first(), ["Replaced relic with Storm Bow"]);
});

test("charts each census", async (t) => {
  const page = await site.open(t, "");
  await page.getByText("No census yet").waitFor();
  await page.getByText("Healthy").waitFor();
  const dots = page.getByRole("figure", { name: "Gold in circulation" }).locator("circle");
  const amounts = () => dots.evaluateAll((all) => all.map((dot) => Number(dot.ariaLabel.split(": ")[1].replaceAll(",", ""))));
  const { players } = await site.api(`{ players { nodes { inventory { balance(currency: "gold") } } } }`);
  const total = players.nodes.reduce((sum, player) => sum + player.inventory.balance, 0);
  await press(page, "Take a census");
  await eventually(amounts, [total]);
  await site.apply("player0", { adjustBalance: { currency: "gold", amount: 5000 } });
  await press(page, "Take a census");
  await eventually(amounts, [total, total + 5000]);
  await shows(page.getByRole("group", { name: "Gold" }).locator("small"), ["+5,000 since the last"]);
});

test("a census calls a currency by its name", async (t) => {
  await publish(t, { "items.csv": "id,name\ntorch,Torch\n", "catalog.yaml": "currencies: [{id: gold, name: Crowns}, {id: gems, name: Star Dust}]" });
  const { startCensusJob: { id } } = await site.api("mutation { startCensusJob { id } }");
  const page = await site.open(t, `jobs/${id}`);
  await shows(page.locator(".stat .label"), ["Reached", "Star Dust", "Crowns"]);
});

test("a second press of New job, before its dialog appears, opens no other", async (t) => {
  const page = await site.open(t, "jobs");
  await page.getByRole("button", { name: "New job" }).evaluate((/** @type {HTMLElement} */ button) => [button.click(), button.click()]);
  await page.getByLabel("What to do").selectOption("Give currency");
  await page.getByLabel("Amount").waitFor();
  await shows(page.locator("dialog h2"), ["New job"]);
});

test("runs every example in the console, and explains to admins only", async (t) => {
  const page = await site.open(t, "console");
  const answer = async (on) => JSON.parse(await on.locator(".output pre").first().textContent());
  await page.getByLabel("Example").waitFor();
  for (const title of await page.getByLabel("Example").locator("option").allTextContents()) {
    await page.getByLabel("Example").selectOption(title);
    await press(page, "Run");
    assert.deepEqual(Object.keys(await answer(page)), ["data"], title);
  }
  const query = `{ inventory(playerId: "player2") { itemCount } }`;
  const { extensions, data } = await (await page.request.post(`${site.demo.url}/graphql`, {
    headers: { Authorization: `Bearer ${site.admin}` }, data: { query, extensions: { explain: true } },
  })).json();
  await page.getByLabel("Query").fill(query);
  await page.keyboard.press("Control+Enter");
  await shows(page.locator(".step .row > *"), extensions.explain.flatMap((step) => [step.collection, `${step.bytesFetched} bytes`]));

  const support = await site.open(t, "console", await site.demo.token("--role", "support"));
  await support.getByLabel("Query").fill(query);
  await press(support, "Run");
  assert.deepEqual(await answer(support), { data });
  await shows(support.locator(".output h2"), ["Answer"]);
});

test("no view is wider than a phone", async (t) => {
  const page = await site.open(t, "");
  await page.setViewportSize({ width: 390, height: 800 });
  for (const address of ["players", "players/player0", "players/player0/history", "catalog", "catalog/shops", "catalog/recipes", "catalog/loot", "catalog/versions", "jobs", "console", "overview"]) {
    await page.goto(`${site.demo.url}/#/${address}`);
    await eventually(() => page.locator(".loading").count(), 0);
    assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollWidth, document.querySelectorAll(".failed").length]), [390, 0], address);
  }
});

test("previews an upload, says what is wrong with a bad one, and publishes a good one", async (t) => {
  await rollBackAfter(t);
  const page = await site.open(t, "catalog");
  const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  const settings = file("catalog.yaml", "containers: [{id: bag, capacity: 10}]");
  await press(page, "Upload files");
  await page.getByLabel("Files").setInputFiles([settings, file("items.csv", "id,name,price\ntorch,Torch,cheap\n")]);
  await page.getByRole("alert").getByText("items.csv").waitFor();
  await page.getByLabel("Files").setInputFiles([settings, file("items.csv", "id,name,price\ntorch,火把,4\n")]);
  await shows(page.locator(".preview .good"), ["+ torch"]);
  assert.equal(await potionPrice(), 10);
  await submit(page, "Publish");
  assert.deepEqual((await site.api("{ prototypes { nodes { name price } } }")).prototypes.nodes, [{ name: "火把", price: 4 }]);
});
