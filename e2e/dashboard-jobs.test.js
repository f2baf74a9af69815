import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { downloaded, press, shows, startDashboard, submit } from "./support/dashboard.js";

/** @type {Awaited<ReturnType<typeof startDashboard>>} */
let site;
before(async () => (site = await startDashboard()));
after(() => site?.stop());

const jobCount = async () => (await site.api("{ jobs { nodes { id } } }")).jobs.nodes.length;

test("Enter in the item search starts no job, and a job for every player asks first", async (t) => {
  const { playerCount } = await site.api("{ playerCount }");
  const page = await site.open(t, "jobs");
  await press(page, "New job");
  await page.getByRole("radio", { name: "Storm Bow" }).check();
  await page.getByLabel("Players", { exact: true }).fill("player0");
  await page.getByLabel("Reason").fill("Tournament");
  await page.getByLabel("Search the catalog").fill("storm bow");
  await page.keyboard.press("Enter");
  await shows(page.locator(".picker .grow"), ["Storm Bow"]);
  assert.equal(await jobCount(), 0);

  await page.getByLabel("Every player").check();
  await press(page, "Start job");
  await page.getByLabel(`Yes, change all ${playerCount} players`).check();
  assert.equal(await jobCount(), 0);
  await submit(page, "Start job");
  await shows(page.locator(".stat strong"), [`${playerCount} of ${playerCount}`, `${playerCount}`, "0"]);
});

test("resumes a cancelled job, and lists whom it changed", async (t) => {
  // Jobs take turns, so the censuses keep the last one waiting until it is cancelled.
  const { job } = await site.api(`mutation { a: startCensusJob { id } b: startCensusJob { id }
    job: startApplyJob(input: {reason: "Outage", playerIds: ["player1", "player2"],
      operations: [{adjustBalance: {currency: "gems", amount: 5}}]}) { id } }`);
  await site.api("mutation ($id: ID!) { cancelJob(id: $id) { id } }", job);
  const page = await site.open(t, `jobs/${job.id}`);
  await page.getByText("No player was changed").waitFor();
  await press(page, "Resume job");
  await submit(page, "Resume");
  await shows(page.locator(".card a"), ["player1", "player2"]);
  assert.equal(await downloaded(page, "Download list"), `\ufeff"playerId"\r\n"player1"\r\n"player2"\r\n`);
  assert.equal(await page.getByRole("button", { name: "Resume job" }).count(), 0);
});
