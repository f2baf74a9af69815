import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { downloaded, eventually, press, shows, startDashboard, submit } from "./support/dashboard.js";

/** @import { Page } from "playwright-core" */

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

const grant = (prototypeId, quantity = 1, attributes = null) => ({ grantItem: { prototypeId, quantity, attributes } });
const gold = (amount) => ({ adjustBalance: { currency: "gold", amount } });

/** @param {Page} page */
const slots = (page) => page.getByRole("listbox").getByRole("option");
/** @type {(page: Page, labels: string[]) => Promise<void>} */
const holds = (page, labels) => eventually(() => slots(page).evaluateAll((all) => all.map((slot) => slot.ariaLabel)), labels);
/** @param {Page} page */
const goldShown = (page) => page.getByRole("group", { name: "Gold" }).locator("strong");
/** @param {Page} page */
const sentences = (page) => page.locator(".timeline h3");

test("signs in by link or pasted token, and turns away bad and players' tokens", async (t) => {
  const page = await site.open(t, "");
  assert.equal(page.url(), `${site.demo.url}/`);
  await shows(page.locator("h1"), ["Overview"]);
  await press(page, "Sign out");
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  await page.goto(`${site.demo.url}/#/players/player3`);
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await press(page, "Sign in");
  };
  await signIn("nonsense");
  await page.getByRole("alert").getByText("The token was refused").waitFor();
  await signIn(await site.demo.token("--role", "player", "--player", "player3"));
  await shows(page.getByRole("alert"), ["That is a player's token. The dashboard is for staff: use an admin or support token."]);
  await signIn(site.admin);
  await shows(page.locator("h1"), ["player3"]);
});

test("offers support only what support may do", async (t) => {
  const page = await site.open(t, "", await site.demo.token("--role", "support"));
  for (const [address, title, buttons] of [
    ["players/player1", "player1", ["Export", "Grant item"]], ["players", "Players", []], ["catalog", "Catalog", []],
    ["catalog/prototypes/potion", "Healing Potion", []], ["jobs", "Jobs", []], ["overview", "Overview", []],
  ]) {
    await page.goto(`${site.demo.url}/#/${address}`);
    await shows(page.locator("h1"), [title]);
    assert.deepEqual(await page.locator(".page-header button").allTextContents(), buttons, address);
  }
  await page.goto(`${site.demo.url}/#/players/player1/history`);
  await press(page, "Undo");
  await page.getByText("What will change").waitFor();
  await submit(page, "Undo", { Reason: "Kit given twice" });
  await shows(goldShown(page), ["0"]);
});

test("creates, finds, exports and erases a player", async (t) => {
  const page = await site.open(t, "players");
  await press(page, "Show more");
  await page.getByRole("link", { name: "player9" }).waitFor();
  await press(page, "New player");
  await submit(page, "Create player", { "Player id": "zed/1?#%" });
  await page.getByText("Nothing here").waitFor();
  await press(page, "Profile");
  await press(page, "Add attribute");
  await submit(page, "Save", { "Attribute name": "agent", "Value of new attribute": "007" });
  assert.deepEqual(await site.api(`{ player(id: "zed/1?#%") { attributes } }`), { player: { attributes: { agent: "007" } } });

  await page.getByRole("navigation", { name: "Sections" }).getByText("Players").click();
  await page.getByLabel("Search by start of id").fill("zed");
  await shows(page.locator("tbody a span:last-child"), ["zed/1?#%"]);
  await page.reload();
  await page.getByRole("link", { name: "zed/1?#%" }).click();
  const saved = JSON.parse(await downloaded(page, "Export"));
  const { exportPlayer } = await site.api(`{ exportPlayer(id: "zed/1?#%") }`);
  assert.deepEqual(saved, { ...exportPlayer, exportedAt: saved.exportedAt });

  await press(page, "Erase");
  await page.getByLabel("Type the player's id to confirm").fill("zed");
  await press(page, "Erase for good");
  await shows(page.getByRole("alert"), ["That is not this player's id."]);
  await submit(page, "Erase for good", { "Type the player's id to confirm": "zed/1?#%" });
  assert.deepEqual(await site.api(`{ player(id: "zed/1?#%") { id } }`), { player: null });
});

test("grants, edits, moves and removes items, adjusts a balance, and follows the trail", async (t) => {
  await site.apply("acted", grant("iron-sword", 1, { health: 40, maker: "Ann" }));
  const page = await site.open(t, "players/acted");
  await press(page, "Grant item");
  await page.getByLabel("Search the catalog").fill("healing");
  await page.getByRole("radio", { name: "Healing Potion" }).check();
  await submit(page, "Grant", { Quantity: "5", Reason: "Apology" });
  await holds(page, ["1 × Iron Sword, common", "5 × Healing Potion, common"]);

  await slots(page).last().click();
  await press(page, "Remove");
  await submit(page, "Remove", { Quantity: "2", Reason: "Too many" });
  await holds(page, ["1 × Iron Sword, common", "3 × Healing Potion, common"]);

  await press(page, "Adjust Gold");
  await submit(page, "Adjust", { Amount: "1250", Reason: "Refund" });
  await shows(goldShown(page), ["1,250"]);

  await page.getByRole("listbox").focus();
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Enter");
  await shows(page.locator(".inspector h2"), ["Iron Sword"]);
  await press(page, "Edit");
  await press(page, "Remove maker");
  await submit(page, "Save", { "Value of health": "100", Reason: "Repair" });
  await press(page, "Move");
  await submit(page, "Move", { Reason: "Safe keeping" });
  await holds(page, ["3 × Healing Potion, common"]);
  assert.deepEqual((await site.api(`{ inventory(playerId: "acted", container: "bank") { items { nodes { ownAttributes } } } }`)).inventory.items.nodes, [{ ownAttributes: { health: 100 } }]);

  await page.getByRole("link", { name: "Bank" }).click();
  await page.getByRole("option", { name: "Iron Sword" }).click();
  await page.getByRole("link", { name: "Trail" }).click();
  await shows(sentences(page), ["Received Iron Sword from bag", "Moved Iron Sword to bank", "Edited Iron Sword", "Granted Iron Sword"]);
  await shows(page.locator(".timeline q"), ["Safe keeping", "Safe keeping", "Repair"]);
});

test("a change whose answer was lost happens once when it is sent again", async (t) => {
  await site.apply("retried", gold(10));
  const page = await site.open(t, "players/retried");
  let cut = false;
  await page.route("**/graphql", async (route) => {
    if (cut || !route.request().postData().includes("adjustBalance")) return route.fallback();
    cut = true;
    await route.fetch();
    await route.abort();
  });
  await press(page, "Adjust Gold");
  await page.getByLabel("Amount").fill("5");
  await page.getByLabel("Reason").fill("Refund");
  await press(page, "Adjust");
  await page.getByText("It may have gone through").waitFor();
  await submit(page, "Adjust");
  assert.deepEqual(await site.api(`{ inventory(playerId: "retried") { version balance(currency: "gold") } }`), { inventory: { version: 2, balance: 15 } });
});

test("shows the game's changes as they happen", async (t) => {
  await site.apply("watched", grant("bread"));
  const page = await site.open(t, "players/watched");
  await holds(page, ["1 × Travel Bread, common"]);
  await page.getByRole("button", { name: "Adjust Gems" }).focus();
  await site.apply("watched", grant("frost-blade"), gold(7));
  await holds(page, ["1 × Travel Bread, common", "1 × Frost Blade, epic"]);
  await shows(goldShown(page), ["7"]);
  await page.getByText("Live", { exact: true }).waitFor();
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Adjust Gems");
});

test("tells history in plain words, undoes a change, and restores what it previewed", async (t) => {
  const buy = { buyItem: { shopId: "general", prototypeId: "potion", quantity: 3 } };
  for (const operation of [gold(100), buy, grant("iron", 10), { craft: { recipeId: "forge-iron-sword" } }]) await site.apply("storied", operation);
  const page = await site.open(t, "players/storied/history");
  const story = ["Crafted Iron Sword from 10 × Iron Ingot and 20 gold", "Granted 10 × Iron Ingot", "Bought 3 × Healing Potion for 30 gold", "Added 100 gold"];
  await shows(sentences(page), story);
  const entry = (text) => page.locator(".timeline > li", { hasText: text });
  const preview = page.locator(".preview li");

  await press(entry("Bought"), "Undo");
  await shows(preview, ["Gold 50 → 80", "−3 Healing Potion"]);
  await submit(page, "Undo", { Reason: "Bought by mistake" });
  await shows(sentences(page), ["Undid change 2", ...story]);

  await press(entry("Added 100 gold"), "Restore to here");
  await shows(preview, ["Gold 80 → 100", "−1 Iron Sword"]);
  await site.apply("storied", gold(1));
  await page.getByLabel("Reason").fill("Account stolen");
  await press(page.getByRole("dialog"), "Restore");
  await shows(page.getByRole("alert"), ["The inventory changed meanwhile. Check the new preview, then confirm again."]);
  await shows(preview, ["Gold 81 → 100", "−1 Iron Sword"]);
  await submit(page, "Restore");
  await shows(sentences(page), ["Restored to version 1", "Added 1 gold", "Undid change 2", ...story]);
  await shows(goldShown(page), ["100"]);
  await shows(page.locator(".timeline > li > .row > :last-child"), ["Undo", ...[7, 7, 7, 7, 5].map((version) => `Undone by change ${version}`), "Undo"]);
});

test("previews both sides of an undone transfer", async (t) => {
  await site.apply("payee", gold(1));
  await site.apply("payer", gold(10));
  await site.apply("payer", { transfer: { toPlayerId: "payee", currencies: [{ currency: "gold", amount: 4 }] } });
  const page = await site.open(t, "players/payer/history");
  await press(page.locator(".timeline > li", { hasText: "Sent" }), "Undo");
  await shows(page.locator(".preview > *"), ["What will change", "Gold 6 → 10", "Also in payee's bag", "Gold 5 → 1"]);
});

test("has words for the economy's operations", async (t) => {
  await site.apply("friend", gold(1));
  await site.apply("trader", grant("iron-sword"), grant("starter-pack"), grant("arrow", 10));
  const [sword, pack, arrows] = (await site.api(`{ inventory(playerId: "trader") { items { nodes { id } } } }`)).inventory.items.nodes.map(({ id }) => id);
  const told = [
    [{ equip: { itemId: sword, slot: "main-hand" } }, "Equipped Iron Sword"],
    [{ unequip: { slot: "main-hand" } }, "Unequipped Iron Sword"],
    [{ sellItem: { shopId: "general", itemId: sword } }, "Sold Iron Sword for 60 gold"],
    [{ openItem: { itemId: pack } }, "Opened Starter Pack and found Iron Sword, Oak Shield, 5 × Healing Potion and 100 gold"],
    [{ splitStack: { itemId: arrows, quantity: 4 } }, "Split a stack of Arrow"],
    [{ transfer: { toPlayerId: "friend", currencies: [{ currency: "gold", amount: 5 }] } }, "Sent 5 gold to friend"],
    [{ offerTrade: { toPlayerId: "friend", give: { currencies: [{ currency: "gold", amount: 5 }] } } }, "Offered a trade to friend"],
    [{ adjustCapacity: { slots: 10 } }, "Added 10 slots"],
  ];
  for (const [operation] of told) await site.apply("trader", operation);
  const page = await site.open(t, "players/trader/history");
  await shows(sentences(page), ["Granted Iron Sword, Starter Pack and 10 × Arrow", ...told.map(([, words]) => words)].reverse());
});

test("a live change keeps the pages of history that were opened, and restoring to a time undoes them all", async (t) => {
  const story = [];
  for (let amount = 1; amount <= 22; amount++) {
    await site.apply("long", gold(amount));
    story.unshift(`Added ${amount} gold`);
  }
  const page = await site.open(t, "players/long/history");
  await press(page, "Show more");
  await shows(sentences(page), story);
  await site.apply("long", gold(-3));
  await shows(sentences(page), ["Removed 3 gold", ...story]);
  await press(page, "Restore to a time");
  await page.getByLabel("Time", { exact: true }).fill("2020-01-01T00:00");
  await shows(page.locator(".preview li"), ["Gold 250 → 0"]);
  await submit(page, "Restore", { Reason: "Start again" });
  await shows(goldShown(page), ["0"]);
});

test("filters and sorts, and keeps both in the address", async (t) => {
  await site.apply("sorted", grant("iron-sword"), grant("potion", 2), grant("iron", 9));
  const page = await site.open(t, "players/sorted");
  await page.getByLabel("Filter items").fill("iron");
  await page.getByLabel("Sort").selectOption("Largest stack");
  await press(page, "Show as table");
  await page.reload();
  await holds(page, ["9 × Iron Ingot, common", "1 × Iron Sword, common"]);
  await page.getByText("Own attributes").waitFor();
  await page.getByLabel("Category").selectOption("armor");
  await page.getByText("No item matches").waitFor();
});

test("reaches the last of 10,000 items with a small document", async (t) => {
  await site.demo.seed("--players", "37", "--container", "bank", "--items", "10000");
  const [last] = (await site.api(`{ inventory(playerId: "player36", container: "bank") { items(last: 1) { nodes { id } } } }`)).inventory.items.nodes;
  const page = await site.open(t, "players/player36?container=bank");
  for (const layout of ["grid", "table"]) {
    await press(page, `Show as ${layout}`);
    await page.locator(`${layout === "grid" ? ".slot" : ".line"}[aria-posinset="1"]:not(.pending)`).waitFor();
    await page.getByRole("listbox").press("End");
    await page.locator('[aria-posinset="10000"]:not(.pending)').waitFor();
    await page.keyboard.press("Enter");
    await shows(page.locator(".inspector code"), [last.id]);
    const elements = await page.locator("*").count();
    assert.ok(elements < 1000, `${elements} elements`);
  }
});

test("shows markup in names, attributes and reasons as text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  await site.api(`mutation ($markup: String) { createPrototype(id: "odd", input: {name: $markup}) { id } }`, { markup });
  await site.apply(markup, grant("odd", 1, { note: markup }));
  const page = await site.open(t, `players/${encodeURIComponent(markup)}`);
  await shows(page.locator("h1"), [markup]);
  await slots(page).click();
  await shows(page.locator(".inspector h2"), [markup]);
  await press(page, "Remove");
  await submit(page, "Remove", { Reason: markup });
  await page.getByRole("link", { name: "History" }).click();
  await shows(sentences(page), [`Removed ${markup}`, `Granted ${markup}`]);
  await shows(page.locator(".timeline q"), [markup]);
  assert.equal(await page.locator("main img").count(), 0);
});

test("says when the server does not answer, and recovers", async (t) => {
  const page = await site.open(t, "");
  await page.route("**/graphql", (route) => route.abort());
  await page.goto(`${site.demo.url}/#/players/nobody`);
  await page.getByText("Satchel did not answer.").waitFor();
  await page.unroute("**/graphql");
  await press(page, "Try again");
  await page.getByText("There is no such player").waitFor();
});
