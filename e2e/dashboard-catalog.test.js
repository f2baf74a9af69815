import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { press, shows, startDashboard, submit } from "./support/dashboard.js";

let site, folder;
before(async () => ([site, folder] = await Promise.all([startDashboard(), mkdtemp(join(tmpdir(), "satchel-upload-"))])));
after(() => Promise.all([site?.stop(), rm(folder, { recursive: true })]));

async function editors(t, id) {
  await site.api(`mutation ($id: ID!) {
    createPrototype(id: $id, input: {name: "Lamp", tags: ["light"], names: {de: "Lampe"}, attributes: {fuel: 5, glow: {red: 1, blue: 1}}}) { id }
  }`, { id });
  const pages = await Promise.all([site.open(t, `catalog/prototypes/${id}`), site.open(t, `catalog/prototypes/${id}`)]);
  for (const page of pages) await press(page, "Edit");
  return pages;
}

test("keeps two people's edits of one prototype", async (t) => {
  const [first, second] = await editors(t, "lamp");
  await submit(first, "Publish", { Tags: "light, tool", "Value of fuel": "9", "Value of de": "Leuchte", "Value of glow": `{"red": 2, "blue": 1}` });
  await submit(second, "Publish", { Tags: "light, brass", "Value of glow": `{"red": 1, "blue": 3}` });
  assert.deepEqual((await site.api(`{ prototype(id: "lamp") { tags names attributes } }`)).prototype,
    { tags: ["light", "tool", "brass"], names: { de: "Leuchte" }, attributes: { fuel: 9, glow: { red: 2, blue: 3 } } });
});

test("refuses the second edit of one value, and takes it once the first has been seen", async (t) => {
  const [first, second] = await editors(t, "candle");
  const fuel = async () => (await site.api(`{ prototype(id: "candle") { int(key: "fuel") } }`)).prototype.int;
  await submit(first, "Publish", { "Value of fuel": "9" });
  await second.getByLabel("Value of fuel").fill("7");
  await press(second.getByRole("dialog"), "Publish");
  await second.getByRole("alert").getByText("someone else has changed attributes.fuel").waitFor();
  assert.equal(await fuel(), 9);
  await press(second, "Cancel");
  await second.getByRole("definition").getByText("9", { exact: true }).waitFor();
  await press(second, "Edit");
  await submit(second, "Publish", { "Value of fuel": "7" });
  assert.equal(await fuel(), 7);
});

test("previews removals, readings and warnings, and reads a file that is chosen again", async (t) => {
  const paths = [join(folder, "items.csv"), join(folder, "catalog.yaml")];
  const writeItems = (price) => writeFile(paths[0], `Our items\nid,name,cost\ntwig,Twig,2\ntorch,Torch,${price}\n`);
  await writeItems(40);
  await writeFile(paths[1], `
shops: [{id: stall, currency: gold, stock: {items: [twig, torch]}, buyBackPercent: 50}]
recipes: [{id: light, consumes: {items: {twig: 1}}, produces: {items: {torch: 1}}}]`);
  const page = await site.open(t, "catalog");
  await press(page, "Upload files");
  await page.getByLabel("Files").setInputFiles(paths);
  for (const words of [`Removes the container "bank"`, "items.csv: 2 prototypes", "skipped above the header", "cost -> price", `recipe "light" makes money`]) {
    await page.locator(".preview").getByText(words).waitFor();
  }
  await writeItems(4);
  await page.getByLabel("Files").setInputFiles(paths);
  await page.getByText("makes money").waitFor({ state: "detached" });
  await page.getByText("items.csv: 2 prototypes").waitFor();
  await submit(page, "Publish");
  assert.equal((await site.api(`{ prototype(id: "torch") { price } }`)).prototype.price, 4);
});

test("reloads a server's files, and lists their revisions", async (t) => {
  const path = join(folder, "own.csv");
  await writeFile(path, "id,price\ntorch,4\n");
  const own = await startDashboard("--catalog", path);
  t.after(() => own.stop());
  const page = await own.open(t, "catalog/versions");
  await writeFile(path, "id,price\ntorch,5\n");
  await press(page, "Reload files");
  await submit(page, "Reload");
  await shows(page.locator(".difference td"), ["torch price", "4", "5"]);
  assert.equal(await page.getByText("from a server's files").count(), 2);
});
