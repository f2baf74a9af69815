import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { press, shows, startDashboard, submit } from "./support/dashboard.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

/** The buttons that change nothing. A new one fails the test until it is listed here, or hidden from readers. */
const harmless = /^(Export|Close details|Show (more|as grid|as table)|\d+ more)$/;

/** Returns the names of the other buttons in each view. */
async function changesOffered(page) {
  const offered = new Set();
  for (const [address, content] of [
    ["overview", ".health .badge"], ["players", "tbody a"], ["players/player0", "[role=option]"],
    ["players/player0/history", "li h3"], ["catalog", "tbody a"], ["catalog/prototypes/potion", "h1:text('Potion')"],
    ["catalog/versions", "tbody tr"], ["jobs", "h1:text('Jobs')"],
  ]) {
    await page.goto(`${site.demo.url}/#/${address}`);
    await page.reload();
    await page.locator(content).first().waitFor();
    if (address === "players/player0") {
      await page.locator(content).first().click();
      await page.getByRole("link", { name: "Trail" }).waitFor();
    }
    const buttons = page.locator("main button");
    for (const name of await buttons.evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.textContent))) {
      if (!harmless.test(name)) offered.add(name);
    }
  }
  return [...offered];
}

test("offers a reader no change, and still says what was undone", async (t) => {
  const { grantItem } = await site.api(`mutation {
    grantItem(playerId: "player0", input: {prototypeId: "potion"}) { version } }`);
  await site.api(`mutation { revertChange(playerId: "player0", version: ${grantItem.version}) { version } }`);
  const page = await site.open(t, "players/player0/history", await site.demo.token("--role", "reader"));
  await page.getByText(`Undone by change ${grantItem.version + 1}`).waitFor();
  assert.deepEqual(await changesOffered(page), []);
  await page.goto(`${site.demo.url}/#/console`);
  await page.getByLabel("Example").waitFor();
  assert.equal(await page.getByRole("option", { name: "Grant an item" }).count(), 0);
});

test("lets a designer change the catalog, and nothing else", async (t) => {
  const token = await site.demo.token("--role", "designer", "--name", "dee");
  const page = await site.open(t, "catalog/prototypes/potion", token);
  await press(page, "Edit");
  await submit(page, "Publish", { Name: "Red Potion" });
  await shows(page.locator("h1"), ["Red Potion"]);
  assert.deepEqual(await changesOffered(page), ["Upload files", "New prototype", "Retire", "Edit", "Roll back"]);
});

test("signs out someone whose token is revoked while they watch a player", async (t) => {
  const page = await site.open(t, "players/player0", await site.demo.token("--role", "support", "--name", "sam"));
  await page.getByText("Live", { exact: true }).waitFor();
  await site.api(`mutation { revokeTokens(subject: "sam") }`);
  await page.getByRole("alert").getByText("has been revoked").waitFor();
});
