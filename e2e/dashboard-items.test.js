import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, press, shows, startDashboard } from "./support/dashboard.js";
import { grant, holds, slots } from "./support/inventory.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => {
  site = await startDashboard();
  await site.demo.seed("--players", "37", "--container", "bank", "--items", "10000");
});
after(() => site?.stop());

const hoard = "players/player36?container=bank";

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
  const [last] = (await site.api(`{ inventory(playerId: "player36", container: "bank") { items(last: 1) { nodes { id } } } }`)).inventory.items.nodes;
  const page = await site.open(t, hoard);
  for (const layout of ["grid", "table"]) {
    if (layout === "table") await press(page, "Show as table");
    await page.locator(`${layout === "grid" ? ".slot" : ".line"}[aria-posinset="1"]:not(.pending)`).waitFor();
    await page.getByRole("listbox").press("End");
    await page.locator('[aria-posinset="10000"]:not(.pending)').waitFor();
    await page.keyboard.press("Enter");
    await shows(page.locator(".inspector code"), [last.id]);
    const elements = await page.locator("*").count();
    assert.ok(elements < 1000, `${elements} elements`);
  }
});

test("a scrolled list shows each item in its place, in the elements that it had", async (t) => {
  const { nodes } = (await site.api(`{ inventory(playerId: "player36", container: "bank") { items(first: 1000) { nodes { prototype { name } } } } }`)).inventory.items;
  for (const [layout, rowHeight] of [["grid", 104], ["table", 46]]) {
    const page = await site.open(t, `${hoard}&layout=${layout}`);
    await slots(page).first().waitFor();
    const list = page.getByRole("listbox");
    const elements = await list.evaluateHandle((box) => [...box.querySelectorAll("*")]);
    const inView = () => list.evaluate((box) => {
      const frame = box.getBoundingClientRect();
      return [...box.querySelectorAll("[role=option]")]
        .map((cell) => ({ at: cell.getBoundingClientRect(), position: Number(cell.ariaPosInSet), name: cell.querySelector(".name, .named .clip").textContent }))
        .filter(({ at }) => at.top >= frame.top && at.bottom <= frame.bottom)
        .sort((a, b) => a.at.top - b.at.top || a.at.left - b.at.left)
        .map(({ position, name }) => [position, name]);
    });
    const [columns, visible] = [await list.locator(".cells").first().locator("> *").count(), (await inView()).length];
    for (const row of [1, 3, 110, 108, 0]) {
      await list.evaluate((box, top) => (box.scrollTop = top), row * rowHeight);
      await eventually(inView, Array.from({ length: visible }, (_, i) => [row * columns + i + 1, nodes[row * columns + i].prototype.name]));
    }
    assert.equal(await elements.evaluate((all) => all.filter((element) => !element.isConnected).length), 0);
  }
});

test("a slot that is filled again keeps nothing of its last item", async (t) => {
  await site.apply("shifted", grant("iron-sword"), grant("potion", 3), grant("frost-blade"));
  const [sword] = (await site.api(`{ inventory(playerId: "shifted") { items { nodes { id } } } }`)).inventory.items.nodes;
  await site.apply("shifted", { equip: { itemId: sword.id, slot: "main-hand" } });
  const page = await site.open(t, `players/shifted?item=${sword.id}`);
  const seen = () => page.locator(".slot:visible").evaluateAll((all) =>
    all.slice(0, 3).map((slot) => [slot.innerText.replaceAll("\n", " "), slot.ariaSelected, slot.title]));
  const [potions, blade] = [["HP Healing Potion 3", "false", "3 × Healing Potion, common"], ["FB Frost Blade", "false", "1 × Frost Blade, epic"]];
  await eventually(seen, [["IS Iron Sword E", "true", "1 × Iron Sword, common, equipped"], potions, blade]);
  await site.apply("shifted", { removeItem: { itemId: sword.id } });
  await eventually(seen, [potions, blade, ["", null, ""]]);
});

test("Escape closes the details from the list, and the layout carries over to another container", async (t) => {
  await site.apply("tabled", grant("bread"));
  const page = await site.open(t, "players/tabled");
  await press(page, "Show as table");
  await page.locator(".line[role=option]").click();
  await shows(page.locator(".inspector h2"), ["Travel Bread"]);
  await page.keyboard.press("Escape");
  await page.getByText("No item chosen").waitFor();
  await page.getByRole("link", { name: "Bank" }).click();
  await eventually(async () => page.url(), `${site.demo.url}/#/players/tabled/items?container=bank&layout=table`);
});
