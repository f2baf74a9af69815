import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { openPage } from "./support/browser.js";
import { downloaded, eventually, press, shows, startDashboard, submit } from "./support/dashboard.js";
import { gold, goldShown, grant, holds, sentences, slots } from "./support/inventory.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

const steamId = "76561198012345679";
const dialog = (page) => page.getByRole("dialog");
const refused = (page, text) => dialog(page).getByRole("alert").getByText(text).waitFor();
const itemsOf = async (id) => (await site.api(
  `{ inventory(playerId: "${id}") { items { nodes { id quantity ownAttributes } } } }`)).inventory.items.nodes;

/** The answer's text, since this process would round its numbers too. */
async function answerText(page, query) {
  const headers = { Authorization: `Bearer ${site.admin}` };
  return (await page.request.post(`${site.demo.url}/graphql`, { headers, data: { query } })).text();
}

async function openItemDialog(t, playerId, action) {
  const page = await site.open(t, `players/${playerId}`);
  await slots(page).click();
  await press(page, action);
  await page.getByLabel("Reason").fill("Support");
  return page;
}

async function addAttribute(page, name, kind, text) {
  await press(page, "Add attribute");
  await page.getByLabel("Attribute name").last().fill(name);
  await page.getByLabel("Attribute type").last().selectOption(kind);
  await page.getByLabel("Value of new attribute").last().fill(text);
}

/** Each opens the editor on some attributes, and gives the game's ways to set and read them. */
const editors = {
  async item(t, playerId, attributes) {
    await site.apply(playerId, grant("iron-sword", 1, attributes));
    const [{ id: itemId }] = await itemsOf(playerId);
    return {
      page: await openItemDialog(t, playerId, "Edit"),
      set: (set) => site.apply(playerId, { updateItem: { itemId, set } }),
      read: async () => (await itemsOf(playerId))[0].ownAttributes,
    };
  },
  async profile(t, id, attributes) {
    await site.api(`mutation ($attributes: JSON) { createPlayer(id: "${id}", attributes: $attributes) { id } }`,
      { attributes });
    const page = await site.open(t, `players/${id}`);
    await press(page, "Profile");
    return {
      page,
      set: (set) => site.api(`mutation ($set: JSON) { updatePlayer(id: "${id}", input: {set: $set}) { id } }`, { set }),
      read: async () => (await site.api(`{ player(id: "${id}") { attributes } }`)).player.attributes,
    };
  },
};

for (const [kind, openEditor] of Object.entries(editors)) {
  test(`${kind}: saving changes only the paths that were edited`, async (t) => {
    const { page, set, read } = await openEditor(t, `paths-${kind}`, {
      stats: { fire: 1, ice: 1, old: 1, deep: { a: 1, b: 1 } }, flat: 5, nested: { x: 1 }, list: [1], "two\nlines": 1,
    });
    await page.getByLabel("Value of stats").fill(`{"ice": 1, "fire": 2, "deep": {"a": null, "b": 1}, "valueOf": {}}`);
    await page.getByLabel("Attribute type").first().selectOption("JSON");
    await page.getByLabel("Value of flat").fill(`{"now": "object"}`);
    await page.getByLabel("Value of nested").fill("7");
    await addAttribute(page, "runes", "JSON", `{"mine": 1}`);
    await set({ "stats.ice": 9, "stats.deep.b": 9, "runes.theirs": 9, list: [9], "two\nlines": 9 });
    await submit(page, "Save");
    assert.deepEqual(await read(), {
      stats: { fire: 2, ice: 9, deep: { a: null, b: 9 }, valueOf: {} }, flat: { now: "object" }, nested: 7,
      runes: { mine: 1, theirs: 9 }, list: [9], "two\nlines": 9,
    });
  });

  test(`${kind}: saving replaces no value that the user has not seen`, async (t) => {
    const { page, set, read } = await openEditor(t, `stale-${kind}`, { level: 1, runes: { a: 1 } });
    await page.getByLabel("Value of level").fill("2");
    await press(page, "Remove runes");
    await addAttribute(page, "title", "Text", "Sir");
    await set({ level: 80, "runes.b": 2, title: "King" });
    await dialog(page).getByRole("button", { name: "Save" }).dblclick({ delay: 200 });
    await refused(page, `level is now 80; title is now King; runes is now {"a":1,"b":2}.`);
    await set({ level: 81 });
    await press(page, "Save");
    await refused(page, "opened it: level is now 81.");
    assert.deepEqual(await read(), { level: 81, runes: { a: 1, b: 2 }, title: "King" });
    await submit(page, "Save");
    assert.deepEqual(await read(), { level: 2, title: "Sir" });
  });
}

test("an edit leaves inherited values to the catalog, and refuses a nested name with a dot", async (t) => {
  await site.api(`mutation { createPrototype(id: "wand", input: {attributes: {stats: {fire: 1, ice: 1}}}) { id } }`);
  await site.apply("heir", grant("wand", 1, { stats: { fire: 5 } }));
  const page = await openItemDialog(t, "heir", "Edit");
  await page.getByLabel("Value of stats").fill(`{"fire": 5, "v1.2": true}`);
  await press(page, "Save");
  await refused(page, "has a dot");
  await submit(page, "Save", { "Value of stats": `{"wind": 2}` });
  assert.deepEqual((await itemsOf("heir"))[0].ownAttributes, { stats: { wind: 2 } });
});

test("a value that the game changes between the check and the write is not replaced", async (t) => {
  const { page, set, read } = await editors.item(t, "raced", { level: 1 });
  const races = [{ other: 1 }, { level: 80 }];
  await page.route("**/graphql", async (route) => {
    if (races.length && route.request().postData().includes("updateItem")) await set(races.shift());
    await route.fallback();
  });
  await page.getByLabel("Value of level").fill("2");
  await press(page, "Save");
  await refused(page, "level is now 80");
  assert.deepEqual(await read(), { level: 80, other: 1 });
});

test("a stack that has grown loses only what was typed, and is not edited unseen", async (t) => {
  await site.apply("grown", grant("potion", 2));
  const page = await openItemDialog(t, "grown", "Remove");
  const grow = () => site.apply("grown", grant("potion", 3));
  await grow();
  await page.getByLabel("Quantity").fill("");
  await press(dialog(page), "Remove");
  await submit(page, "Remove", { Quantity: "2" });
  await shows(page.locator(".inspector dd").first(), ["3"]);

  await press(page, "Move");
  await site.apply("grown", grant("potion", 1));
  await submit(page, "Move", { Reason: "Support" });
  await shows(page.locator(".inspector dd").first(), ["1"]);

  await press(page, "Edit");
  await addAttribute(page, "cursed", "True/false", "true");
  await page.getByLabel("Reason").fill("Support");
  await grow();
  await press(page, "Save");
  await refused(page, "the stack now holds 4");
  assert.deepEqual((await itemsOf("grown"))[0].ownAttributes, {});
});

test("an item that has become something else is not removed unseen", async (t) => {
  await site.apply("levelled", grant("iron-sword"));
  const [{ id: itemId }] = await itemsOf("levelled");
  const page = await openItemDialog(t, "levelled", "Remove");
  await site.apply("levelled", { updateItem: { itemId, set: { level: 80 } } },
    { equip: { itemId, slot: "main-hand" } });
  await press(dialog(page), "Remove");
  await refused(page, "it is now equipped; it now has level 80");
  await submit(page, "Remove");
  assert.deepEqual(await itemsOf("levelled"), []);
});

test("a player who was erased and created again is not erased from the old page", async (t) => {
  await site.apply("twice", gold(1));
  const page = await site.open(t, "");
  await page.route("**/graphql", (route) => route.request().postData().includes("subscription") || route.fallback());
  await page.goto(`${site.demo.url}/#/players/twice`);
  await press(page, "Erase");
  await page.getByLabel("Type the player's id to confirm").fill("twice");
  await site.api(`mutation { erasePlayer(id: "twice") }`);
  await site.apply("twice", grant("potion"));
  await press(page, "Erase for good");
  await refused(page, "was erased after the page was opened");
  assert.equal((await itemsOf("twice")).length, 1);
});

test("a profile typed for a player who exists is not dropped in silence", async (t) => {
  const page = await site.open(t, "players");
  await press(page, "New player");
  await page.getByLabel("Player id").fill("player0");
  await addAttribute(page, "vip", "True/false", "true");
  await press(page, "Create player");
  await refused(page, "exists already, so this profile was not saved");
});

test("large numbers are exact when shown, edited, told in the history and exported", async (t) => {
  const attributes = `{owner: ${steamId}, friends: [${steamId}]}`;
  await site.api(`mutation {
    createPlayer(id: "steam", attributes: ${attributes}) { id }
    grantItem(playerId: "steam", input: {prototypeId: "iron-sword", attributes: ${attributes}}) { version }
  }`);
  const page = await openItemDialog(t, "steam", "Edit");
  await shows(page.locator(".profile dd"), [`[${steamId}]`, steamId]);
  await shows(page.locator(".inspector dt:text-is('owner') + dd"), [`own ${steamId}`]);
  await page.getByLabel("Value of owner").fill("1e999");
  await press(page, "Save");
  await refused(page, "1e999");
  await submit(page, "Save", { "Value of friends": `[${steamId}, 1]`, "Value of owner": "76561198012345681" });
  const stored = await answerText(page, `{ inventory(playerId: "steam") { items { nodes { ownAttributes } } } }`);
  assert.ok(stored.includes(`{"friends":[${steamId},1],"owner":76561198012345681}`), stored);
  await page.getByRole("link", { name: "History" }).click();
  await page.getByText(`owner ${steamId} → 76561198012345681`).waitFor();
  const exported = new Set((await downloaded(page, "Export")).match(/(?<= )7656\d{13}\b/g));
  assert.deepEqual(exported, new Set([steamId, "76561198012345681"]));
});

test("editing a prototype leaves its large numbers, line breaks and tags as they are", async (t) => {
  await site.api(`mutation { createPrototype(id: "scroll", input: {
    name: "Old\\nScroll", tags: ["one, two"], attributes: {maker: ${steamId}, power: 1}
  }) { id } }`);
  const page = await site.open(t, "catalog/prototypes/scroll");
  await press(page, "Edit");
  await page.getByLabel("Tags").fill("one, two, three");
  await press(page, "Publish");
  await refused(page, "would split the tag “one, two”");
  await submit(page, "Publish", { Tags: "one, two", "Value of power": "2" });
  assert.equal(await answerText(page, `{ prototype(id: "scroll") { name tags attributes } }`),
    `{"data":{"prototype":{"name":"Old\\nScroll","tags":["one, two"],"attributes":{"maker":${steamId},"power":2}}}}`);
});

test("amounts past 2^53 are refused, and sums past it are exact", async (t) => {
  const most = Number.MAX_SAFE_INTEGER;
  await site.api(`mutation { createPrototype(id: "dust", input: {name: "Dust", maxStack: ${most}}) { id } }`);
  await site.apply("rich", gold(2), grant("dust", most), grant("dust", 2, { fine: true }));
  const page = await site.open(t, "players/rich/history");
  await shows(sentences(page), ["Added 9,007,199,254,740,993 × Dust and 2 gold"]);
  await press(page, "Adjust Gold");
  await page.getByLabel("Amount").fill(String(most));
  await shows(page.locator("output"), ["The balance goes from 2 to 9,007,199,254,740,993."]);
  await page.getByLabel("Amount").fill("9007199254740993");
  await shows(page.locator("output"), ["The balance is 2."]);
  await page.getByLabel("Reason").fill("Jackpot");
  await press(page, "Adjust");
  await shows(page.locator("input:invalid:focus"), [""]);
  await submit(page, "Adjust", { Amount: "1" });
  await shows(goldShown(page), ["3"]);
});

const createWithId = `mutation ($id: ID!, $a: JSON) { createPlayer(id: $id, attributes: $a) { attributes } }`;

test("the console sends and shows large numbers exactly", async (t) => {
  const page = await site.open(t, "console");
  await page.getByLabel("Query").fill(createWithId);
  await page.getByLabel("Variables").fill(`{"id": "console", "a": {"steam": ${steamId}}}`);
  await press(page, "Run");
  assert.match(await page.locator(".output pre").first().textContent(), new RegExp(`"steam": ${steamId}\n`));
});

test("so does the playground, in variables, answers and subscriptions", async (t) => {
  const { page } = await openPage(t, site.browser);
  await page.goto(site.demo.playgroundLink);
  const editor = (pane) => page.locator(`${pane} .CodeMirror`).first();
  const type = (pane, text) => editor(pane).evaluate((element, text) => element.CodeMirror.setValue(text), text);
  const result = () =>
    editor(".result-window").evaluate((element) => element.CodeMirror.getValue().match(/\d{17}/)?.[0]);
  async function run(query) {
    await type(".graphiql-query-editor", query);
    await eventually(() => editor(".graphiql-query-editor").evaluate(
      (element) => element.CodeMirror.documentAST?.loc.source.body), query);
    await page.getByRole("button", { name: /^Execute query/ }).click();
  }
  await type(".graphiql-editor-tool", `{"id": "played", "a": {"steam": ${steamId}}}`);
  await run(createWithId);
  await eventually(result, steamId);
  await site.api(`mutation {
    grantItem(playerId: "played", input: {prototypeId: "bread", attributes: {n: 76561198012345671}}) { version }
  }`);
  await run(`subscription {
    inventoryChanged(playerId: "played", afterVersion: 0) { items { after { ownAttributes } } }
  }`);
  await eventually(result, "76561198012345671");
});

test("a job's CSV has numeric ids and large sums as they are", async (t) => {
  const most = Number.MAX_SAFE_INTEGER;
  await site.api(`mutation { createPrototype(id: "sand", input: {maxStack: ${most}}) { id } }`);
  await site.apply("-1001", grant("sand", most), grant("sand", 2, { fine: true }));
  const { job } = await site.api(`mutation { job: startHoldersJob(input: {prototypeId: "sand"}) { id } }`);
  const page = await site.open(t, `jobs/${job.id}`);
  assert.equal((await downloaded(page, "Download CSV")).split("\r\n")[1], `"-1001","bag",9007199254740993`);
});

test("Enter in a search, a picker or a checkbox never submits, and in a text field it does", async (t) => {
  await site.apply("entered", gold(1));
  const page = await site.open(t, "players/entered");
  await press(page, "Grant item");
  await page.getByLabel("Reason").fill("Apology");
  const potion = page.getByRole("radio", { name: "Healing Potion" });
  await potion.check();
  await page.getByLabel("Search the catalog").fill("healing");
  for (const control of [page.getByLabel("Search the catalog"), potion, page.getByLabel("Mail what does not fit")]) {
    await control.press("Enter");
    assert.equal(await dialog(page).locator("footer button:not([aria-disabled])").count(), 2);
  }
  await shows(page.locator(".picker label .grow"), ["Healing Potion"]);
  await page.getByLabel("Quantity").fill("3");
  await page.getByLabel("Reason").press("Enter");
  await holds(page, ["3 × Healing Potion, common"]);
});

/** Puts the catalog back when the test ends. */
async function keepCatalog(t) {
  const { revision } = (await site.api("{ catalogStatus { revision } }")).catalogStatus;
  t.after(() => site.api(`mutation { rollbackCatalog(revision: ${revision}) { revision } }`));
}

test("a file that was fixed on disk and chosen again is read again", async (t) => {
  await keepCatalog(t);
  const folder = await mkdtemp(join(tmpdir(), "satchel-upload-"));
  t.after(() => rm(folder, { recursive: true }));
  const files = [join(folder, "items.csv"), join(folder, "catalog.yaml")];
  await writeFile(files[1], "containers: [{id: bag, capacity: 10}]");
  const page = await site.open(t, "catalog");
  await press(page, "Upload files");
  for (const id of ["trch", "torch"]) {
    await writeFile(files[0], `id,name\n${id},Torch\n`);
    await page.getByLabel("Files").setInputFiles(files);
    await shows(page.locator(".preview .good"), [`+ ${id}`]);
  }
  await submit(page, "Publish");
  assert.deepEqual((await site.api("{ prototypes { nodes { id } } }")).prototypes.nodes, [{ id: "torch" }]);
});

test("support reads and empties a container, and a currency, that have left the catalog", async (t) => {
  await site.apply("banker", { adjustBalance: { currency: "gems", amount: 4 } });
  await site.api(`mutation ($operations: [Operation!]!) {
    apply(playerId: "banker", container: "bank", operations: $operations) { version }
  }`, { operations: [grant("potion", 3), grant("bread"), gold(70)] });
  await keepCatalog(t);
  const files = Object.entries({
    "items.csv": "id,name,maxStack\npotion,Potion,9\nbread,Bread,9\n",
    "catalog.yaml": "containers: [{id: bag, capacity: 10}]\ncurrencies: [{id: gold, name: Gold}]",
  }).map(([name, text]) => ({ name, base64: btoa(text) }));
  await site.api("mutation ($files: [CatalogFileInput!]!) { publishCatalog(files: $files) { revision } }", { files });

  const page = await site.open(t, "players/banker", await site.demo.token("--role", "support"));
  await shows(page.getByRole("group", { name: "gems" }).locator("strong, small"), ["4", "No longer in the catalog"]);
  await press(page, "Adjust gems");
  await shows(dialog(page).locator("option"), ["Take away"]);
  await press(page, "Cancel");

  await page.getByRole("link", { name: "Bank removed" }).click();
  await holds(page, ["3 × Potion", "1 × Bread"]);
  await shows(page.locator(".page-header button"), ["Export"]);
  for (const [name, action] of [["Potion", "Move"], ["Bread", "Remove"]]) {
    await page.getByRole("option", { name }).click();
    await shows(page.locator(".inspector h2"), [name]);
    await press(page, action);
    await submit(page, action, { Reason: "Bank closed" });
    await page.getByRole("option", { name }).waitFor({ state: "detached" });
  }
  await press(page, "Move Gold");
  await submit(page, "Move", { Reason: "Bank closed" });
  await shows(goldShown(page), ["0"]);
  await page.getByRole("link", { name: /^Bag/ }).click();
  await holds(page, ["3 × Potion"]);
  await shows(goldShown(page), ["70"]);
});
