// Runs both examples against a real server. Follow each one's README first, up to generating its code.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { root, startDemo } from "../e2e/support/satchel.js";

const run = promisify(execFile);

describe("the examples", () => {
  /** @type {import("../e2e/support/satchel.js").Demo} */
  let demo;
  let serverToken = "";

  before(async () => {
    demo = await startDemo();
    serverToken = await demo.token("--role", "server");
  });
  after(() => demo?.stop());

  /**
   * @param {string} example
   * @param {string} token
   */
  const inExample = (example, token) => ({
    cwd: join(root, "examples", example),
    env: { ...process.env, SATCHEL_URL: demo.url, SATCHEL_TOKEN: token },
    timeout: 600_000,
  });

  /**
   * Runs the TypeScript client as a new player, who has a sword, some bread and this much gold.
   * @param {string} player
   * @param {number} gold
   */
  async function playAs(player, gold) {
    const query = `mutation ($player: ID!, $gold: SafeInt!) {
      createPlayer(id: $player) { id }
      apply(playerId: $player, operations: [
        {grantItem: {prototypeId: "bread", quantity: 4}}
        {grantItem: {prototypeId: "iron-sword"}}
        {adjustBalance: {currency: "gold", amount: $gold}}
      ]) { version }
    }`;
    const response = await fetch(`${demo.url}/graphql`, {
      method: "POST",
      headers: { Authorization: `Bearer ${serverToken}`, "Content-Type": "application/json" },
      body: JSON.stringify({ query, variables: { player, gold } }),
    });
    assert.deepEqual(await response.json(), { data: { createPlayer: { id: player }, apply: { version: 1 } } });
    const token = await demo.token("--role", "player", "--player", player);
    return run("npm", ["start", "--silent"], inExample("typescript-client", token));
  }

  test("the TypeScript client reads, buys, and hears of the change", async () => {
    const { stdout } = await playAs("ann", 100);
    assert.deepEqual(stdout.trimEnd().split("\n"), [
      "ann has 100 gold and 2 stacks:",
      "  1 x Iron Sword",
      "  4 x Travel Bread",
      "Bought 2 potions.",
      "Version 2:",
      "  Healing Potion: 0 -> 2",
      "  gold: 100 -> 80",
    ]);
  });

  test("the TypeScript client reports a refusal's code", async () => {
    await assert.rejects(playAs("bob", 5), { code: 1, stderr: "Refused: INSUFFICIENT_FUNDS\n" });
  });

  test("the Go server pays a quest once", async (t) => {
    const options = inExample("go-server", serverToken);
    await run("go", ["build", "."], options);
    const game = spawn("./gameserver", ["-listen", "127.0.0.1:0"], { ...options, stdio: ["ignore", "pipe", "inherit"] });
    t.after(() => game.kill());
    const [greeting] = await once(createInterface({ input: game.stdout }), "line", { signal: AbortSignal.timeout(options.timeout) });
    const claim = async () => (await fetch(`${greeting.split(" ").at(-1)}/players/cy/quests/rats`, { method: "POST" })).json();
    assert.deepEqual(await claim(), { item: "potion", owned: 3, gold: 50, replayed: false });
    assert.deepEqual(await claim(), { item: "potion", owned: 3, gold: 50, replayed: true });
  });

  test("the Go server's own tests pass", async () => {
    await run("go", ["test", "-count=1", "."], inExample("go-server", serverToken)).catch((error) => assert.fail(error.stdout + error.stderr));
  });
});
