import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, press, shows, startDashboard, submit } from "./support/dashboard.js";
import { gold, goldShown, grant, slots } from "./support/inventory.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

const goldOf = async (id) => (await site.api(`{ inventory(playerId: "${id}") { balance(currency: "gold") } }`))
  .inventory.balance;
const dialog = (page) => page.getByRole("dialog");
const banner = (page) => page.getByRole("note").getByText("may have gone through");
const settling = (page) => shows(dialog(page).getByRole("heading"), ["Settle the last change first"]);

/** What can happen to a request on its way. */
const hang = () => {};
const loseRequest = (route) => route.abort();
const loseAnswer = (route) => route.fetch().then(() => route.abort());
const answerWith = (json) => (route) => route.fetch().then(() => route.fulfill({ json }));

/** Gives the next requests that hold some text their fates, in order. Returns the list of all such requests. */
async function intercept(page, text, ...fates) {
  const sent = [];
  await page.route("**/graphql", (route) => {
    if (!route.request().postData().includes(text)) return route.fallback();
    sent.push(route.request().postDataJSON());
    return fates.length ? fates.shift()(route) : route.fallback();
  });
  return sent;
}

/** Opens the page of a new player who has 10 gold, and adjusts that by 5 through a network that fails. */
async function adjustThrough(t, playerId, fates, direction = "Add") {
  await site.apply(playerId, gold(10));
  const page = await site.open(t, `players/${playerId}`);
  await page.clock.install();
  const sent = await intercept(page, "adjustBalance", ...fates);
  await press(page, "Adjust Gold");
  await dialog(page).getByLabel("Change").selectOption(direction);
  await page.getByLabel("Amount").fill("5");
  await page.getByLabel("Reason").fill("Refund");
  await press(page, "Adjust");
  await eventually(() => sent.length, 1);
  return { page, sent };
}

test("a write that hangs times out, keeps its fields as they were sent, and is sent again unchanged", async (t) => {
  const { page, sent } = await adjustThrough(t, "hung", [hang]);
  await page.clock.fastForward(30_000);
  await dialog(page).getByText("It may have gone through").waitFor();
  assert.equal(await page.getByLabel("Amount").isEditable(), false);
  await submit(page, "Adjust");
  assert.deepEqual(sent, [sent[0], sent[0]]);
  assert.equal(await goldOf("hung"), 15);
});

test("a read that hangs times out", async (t) => {
  const page = await site.open(t, "jobs");
  await page.clock.install();
  const sent = await intercept(page, "players(", hang);
  await page.getByRole("link", { name: "Players" }).click();
  await eventually(() => sent.length, 1);
  await page.clock.fastForward(30_000);
  await press(page, "Try again");
  await page.getByRole("link", { name: "player0" }).waitFor();
});

const waysToLeave = {
  cancel: (page) => press(page, "Cancel").then(() => page),
  escape: (page) => page.keyboard.press("Escape").then(() => page),
  navigation: (page) => page.goto(`${site.demo.url}/#/players/player1`).then(() => page),
  reload: (page) => page.reload().then(() => page),
  async closing(page) {
    const other = await page.context().newPage();
    await page.close();
    await other.goto(`${site.demo.url}/#token=${site.admin}`);
    await other.getByRole("heading", { level: 1 }).waitFor();
    await other.goto(`${site.demo.url}/#/players/player1`);
    return other;
  },
};
for (const [way, leave] of Object.entries(waysToLeave)) {
  test(`after ${way}, a write with no answer is settled before another, and happens once`, async (t) => {
    const adjusting = await adjustThrough(t, way, [(route) => route.fetch()]);
    await eventually(() => goldOf(way), 15);
    const page = await leave(adjusting.page);
    await banner(page).waitFor();
    await press(page, "Grant item");
    await settling(page);
    await submit(page, "Send again");
    assert.equal(await goldOf(way), 15);
    assert.equal(await banner(page).count(), 0);
    await press(page, "Grant item");
    await shows(dialog(page).getByRole("heading"), ["Grant an item"]);
  });
}

test("a gateway's own JSON is taken neither for success nor for a refusal", async (t) => {
  const fates = [answerWith({ message: "Timed out" }), answerWith({ errors: [{ message: "Bad gateway" }] })];
  const { page } = await adjustThrough(t, "gated", fates);
  await dialog(page).getByText("It may have gone through").waitFor();
  await press(page, "Adjust");
  await dialog(page).getByText(/Bad gateway.*It may have gone through/).waitFor();
  await submit(page, "Adjust");
  assert.equal(await goldOf("gated"), 15);
});

test("a refused token settles nothing, and the write waits for the next sign-in", async (t) => {
  const refusal = { errors: [{ message: "expired", extensions: { code: "UNAUTHENTICATED" } }] };
  const { page } = await adjustThrough(t, "expired", [loseRequest, (route) => route.fulfill({ json: refusal })]);
  await dialog(page).getByText("It may have gone through").waitFor();
  await press(page, "Adjust");
  await page.getByLabel("Token").fill(site.admin);
  await press(page, "Sign in");
  await press(page, "Settle it");
  await submit(page, "Send again");
  await shows(goldShown(page), ["15"]);
});

test("the inventory's refusal settles a write, and frees its fields", async (t) => {
  const { page } = await adjustThrough(t, "spent", [loseRequest], "Take away");
  await dialog(page).getByText("It may have gone through").waitFor();
  await site.apply("spent", gold(-8));
  await press(page, "Adjust");
  await dialog(page).getByText("It did not go through").waitFor();
  await submit(page, "Adjust", { Amount: "2" });
  assert.equal(await goldOf("spent"), 0);
});

test("a write can be given up, but only on purpose", async (t) => {
  const { page } = await adjustThrough(t, "regretted", [loseRequest]);
  await press(page, "Cancel");
  await press(page, "Settle it");
  await press(page, "Cancel");
  await press(page, "Settle it");
  await page.getByText("If it must not be sent again").click();
  await press(page, "Forget it");
  await press(page, "Adjust Gold");
  await submit(page, "Adjust", { Amount: "1", Reason: "Less" });
  assert.equal(await goldOf("regretted"), 11);
});

test("a write is not sent again once the server may have forgotten its key", async (t) => {
  const { page } = await adjustThrough(t, "ancient", [loseAnswer]);
  await dialog(page).getByText("It may have gone through").waitFor();
  await page.clock.setSystemTime(Date.now() + 31 * 24 * 3600_000);
  await press(page, "Adjust");
  await dialog(page).getByText("too old to send again").waitFor();
  await press(page, "Cancel");
  await press(page, "Settle it");
  await shows(dialog(page).locator("footer button"), ["Cancel", "I have checked"]);
});

test("Cancel while an item is being checked sends nothing", async (t) => {
  await site.apply("checked", grant("potion", 5));
  const page = await site.open(t, "players/checked");
  const checks = await intercept(page, "minVersion", hang);
  const removals = await intercept(page, "removeItem");
  await slots(page).click();
  await press(page, "Remove");
  await page.getByLabel("Reason").fill("Too many");
  await press(dialog(page), "Remove");
  await eventually(() => checks.length, 1);
  await press(page, "Cancel");
  await page.getByText("Cancelled, and nothing was changed.").waitFor();
  assert.deepEqual(removals, []);
});

test("an erasure that is sent again spares the player who was created since", async (t) => {
  await site.apply("reborn", gold(10));
  const page = await site.open(t, "players/reborn/trail/none");
  const sent = await intercept(page, "erasePlayer", loseAnswer);
  await press(page, "Erase");
  await page.getByLabel("Type the player's id to confirm").fill("reborn");
  await press(page, "Erase for good");
  await page.getByText("may have gone through").first().waitFor({ state: "attached" });
  await eventually(() => site.api(`{ player(id: "reborn") { id } }`), { player: null });
  await site.apply("reborn", gold(7));
  await page.reload();
  await press(page, "Settle it");
  await submit(page, "Send again");
  assert.equal(sent.length, 2);
  assert.equal(await goldOf("reborn"), 7);
});

test("so does one that never arrived, if someone else has erased the player meanwhile", async (t) => {
  await site.apply("overtaken", gold(10));
  const page = await site.open(t, "players/overtaken");
  await intercept(page, "erasePlayer", loseRequest);
  await press(page, "Erase");
  await page.getByLabel("Type the player's id to confirm").fill("overtaken");
  await press(page, "Erase for good");
  await dialog(page).getByText("may have gone through").waitFor();
  await site.api(`mutation { erasePlayer(id: "overtaken") }`);
  await site.apply("overtaken", gold(7));
  await submit(page, "Erase for good");
  assert.equal(await goldOf("overtaken"), 7);
});

test("a write that takes no key is never sent again, and is not forgotten", async (t) => {
  await site.api(`mutation { createPlayer(id: "keyless", attributes: {level: 1}) { id } }`);
  const page = await site.open(t, "players/keyless");
  const sent = await intercept(page, "updatePlayer", loseAnswer);
  await press(page, "Profile");
  await page.getByLabel("Value of level").fill("2");
  await press(page, "Save");
  await dialog(page).getByText("It may have gone through").waitFor();
  await page.reload();
  await press(page, "Profile");
  await submit(page, "I have checked");
  await press(page, "Profile");
  assert.equal(await page.getByLabel("Value of level").inputValue(), "2");
  assert.equal(sent.length, 1);
});

test("the console holds back a mutation while the last one is unsettled, and still runs queries", async (t) => {
  await site.apply("typed", gold(10));
  const page = await site.open(t, "console");
  await intercept(page, "adjustBalance", loseAnswer);
  const run = (text) => page.getByLabel("Query").fill(text).then(() => press(page, "Run"));
  const mutation = `mutation { adjustBalance(playerId: "typed", input: {currency: "gold", amount: 5}) { version } }`;
  await run(mutation);
  await page.getByText("Satchel did not answer.").waitFor();
  await run(`{ inventory(playerId: "typed") { balance(currency: "gold") } }`);
  await page.getByText('"balance": 15').waitFor();
  await run(mutation);
  await settling(page);
  assert.equal(await goldOf("typed"), 15);
});
