import { after, before, test } from "node:test";
import { press, shows, startDashboard, submit } from "./support/dashboard.js";
import { gold, goldShown, grant, sentences } from "./support/inventory.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

const send = (toPlayerId, amount) => ({ transfer: { toPlayerId, currencies: [{ currency: "gold", amount }] } });
/** Each entry's Undo button, or the note in its place. */
const offers = (page) => page.locator(".timeline > li > .row > :last-child");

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
  await shows(offers(page), ["Undo", ...[7, 7, 7, 7, 5].map((version) => `Undone by change ${version}`), "Undo"]);
});

test("restores past more changes than one restore takes, in steps", async (t) => {
  await site.apply("busy", gold(100));
  const earn = `adjustBalance(playerId: "busy", input: {currency: "gold", amount: 1}) { version }`;
  const tenTimes = `mutation { ${Array.from({ length: 10 }, (_, i) => `a${i}: ${earn}`).join(" ")} }`;
  await Promise.all(Array.from({ length: 201 }, () => site.api(tenTimes)));

  const page = await site.open(t, "players/busy/history");
  await press(page, "Restore to a time");
  await page.getByLabel("Time", { exact: true }).fill("2020-01-01T00:00");
  await page.getByText("so it goes in steps. It ends with 0 items.").waitFor();
  await shows(page.locator(".preview li"), ["Gold 2,110 → 110"]);
  await site.apply("busy", gold(5));
  await submit(page, "Restore", { Reason: "Account stolen" });
  await shows(goldShown(page), ["0"]);
  await shows(sentences(page).filter({ hasText: "version" }),
    ["Restored to version 0", "Went back to version 12, as one step of a longer restore"]);
});

test("previews both sides of an undone transfer", async (t) => {
  await site.apply("payee", gold(1));
  await site.apply("payer", gold(10));
  await site.apply("payer", send("payee", 4));
  const page = await site.open(t, "players/payer/history");
  await press(page.locator(".timeline > li", { hasText: "Sent" }), "Undo");
  await shows(page.locator(".preview > *"), ["What will change", "Gold 6 → 10", "Also in payee's bag", "Gold 5 → 1"]);
});

test("offers no Undo for a transfer that the other side reverted or restored past", async (t) => {
  await site.apply("taker", gold(1));
  await site.apply("taker", gold(1));
  await site.apply("giver", gold(100));
  for (const amount of [1, 2, 3, 4]) await site.apply("giver", send("taker", amount));
  const page = await site.open(t, "players/giver/history");
  await shows(offers(page), Array(5).fill("Undo"));

  await site.api(`mutation { restore(playerId: "taker", version: 4) { version } }`);
  await shows(offers(page), ["Undo", "Undone by change 6", "Undone by change 6", "Undo", "Undo", "Undo"]);
  await site.api(`mutation { revertChange(playerId: "taker", version: 3) { version } }`);
  const wanted = ["Undo", "Undo", "Undone by change 6", "Undone by change 6", "Undo", "Undone by change 7", "Undo"];
  await shows(offers(page), wanted);
  await page.reload();
  await shows(offers(page), wanted);
});

test("offers no Undo for a change that a third player undid, even pages later", async (t) => {
  const players = ["first", "second", "third"];
  for (const id of players) await site.apply(id, gold(1));
  await site.api("mutation ($inventories: [InventoryOperations!]!) { applyMany(inventories: $inventories) { version } }",
    { inventories: players.map((playerId) => ({ playerId, operations: [gold(5)] })) });
  for (let i = 0; i < 20; i++) await site.apply("first", gold(1));
  await site.api(`mutation { revertChange(playerId: "third", version: 2) { version } }`);
  const page = await site.open(t, "players/first/history");
  await press(page, "Show more");
  await shows(offers(page), [...Array(21).fill("Undo"), "Undone by change 23", "Undo"]);
});

test("shows the history up to a day", async (t) => {
  await site.apply("dated", gold(1));
  const page = await site.open(t, "players/dated/history?until=2020-01-01");
  await page.getByText("No change is kept from that day or before.").waitFor();
  await page.getByLabel("Up to day").fill("2999-01-01");
  await shows(sentences(page), ["Added 1 gold"]);
  await site.apply("dated", gold(2));
  await shows(sentences(page), ["Added 2 gold", "Added 1 gold"]);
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
    [send("friend", 5), "Sent 5 gold to friend"],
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
