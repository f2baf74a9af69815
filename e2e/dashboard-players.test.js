import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { downloaded, press, shows, startDashboard, submit } from "./support/dashboard.js";
import { gold, goldShown, grant, holds, sentences, slots } from "./support/inventory.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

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
  await shows(page.getByRole("alert"), ["That is a player's token. The dashboard is for staff."]);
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

test("shows support the whole of a long profile", async (t) => {
  const story = "A long story. ".repeat(30).trim();
  await site.api(`mutation ($attributes: JSON) { createPlayer(id: "wordy", attributes: $attributes) { id } }`, { attributes: { story, vip: true } });
  const page = await site.open(t, "players/wordy", await site.demo.token("--role", "support"));
  await page.locator("summary").press("Enter");
  await shows(page.locator(".profile :is(dt, dd):visible"), ["story", story, "vip", "true"]);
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
  await page.locator(".inspector dt", { hasText: "maker" }).waitFor({ state: "detached" });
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
