import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "graphql-ws";
import { startDemo } from "./support/satchel.js";

const changed = `subscription ($after: SafeInt) {
  inventoryChanged(playerId: "player0", afterVersion: $after) { version balances { currency } }
}`;
const pay = `mutation { adjustBalance(playerId: "player0", input: {currency: "gold", amount: 1}) { version } }`;

test("the graphql-ws client follows an inventory, resumes, and is let go when the server stops", async (t) => {
  const demo = await startDemo();
  let stopping = false;
  t.after(() => stopping || demo.stop());

  /** @param {string} token */
  function connect(token) {
    const client = createClient({
      url: `${demo.url.replace("http", "ws")}/graphql`,
      connectionParams: { Authorization: `Bearer ${token}` },
      retryAttempts: 0,
    });
    t.after(() => client.terminate());
    return client;
  }
  const server = connect(await demo.token("--role", "server"));
  const player = connect(await demo.token("--role", "player", "--player", "player0"));
  async function change() {
    for await (const { data, errors } of server.iterate({ query: pay })) {
      assert.equal(errors, undefined);
      return /** @type {{adjustBalance: {version: number}}} */ (data).adjustBalance.version;
    }
    throw new Error("the mutation had no answer");
  }
  /** @param {number} version */
  const event = (version) => ({ data: { inventoryChanged: { version, balances: [{ currency: "gold" }] } } });

  const start = await change();
  const first = player.iterate({ query: changed, variables: { after: start } });
  await change();
  assert.deepEqual((await first.next()).value, event(start + 1));
  await first.return?.();

  await change();
  const second = player.iterate({ query: changed, variables: { after: start + 1 } });
  await change();
  assert.deepEqual((await second.next()).value, event(start + 2));
  assert.deepEqual((await second.next()).value, event(start + 3));

  const stranger = connect(await demo.token("--role", "player", "--player", "player1"));
  assert.equal((await stranger.iterate({ query: changed }).next()).value.errors[0].extensions.code, "FORBIDDEN");
  await assert.rejects(connect("nonsense").iterate({ query: changed }).next(), { code: 4403 });

  const cut = assert.rejects(second.next(), { code: 1001 });
  stopping = true;
  await Promise.all([cut, demo.stop()]);
});
