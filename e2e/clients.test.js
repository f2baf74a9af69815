// Apollo Client runs in examples/examples.test.js, and graphql-ws in subscriptions.test.js.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Client, fetchExchange } from "@urql/core";
import { persistedExchange } from "@urql/exchange-persisted";
import { createClient as createEventClient } from "graphql-sse";
import { startDemo } from "./support/satchel.js";

const gold = `query ($player: ID!) { inventory(playerId: $player) { balance(currency: "gold") } }`;
const pay = `mutation ($amount: SafeInt!) {
  adjustBalance(playerId: "player0", input: {currency: "gold", amount: $amount}) { version }
}`;
const changed = `subscription ($after: SafeInt) {
  inventoryChanged(playerId: "player0", afterVersion: $after) { version }
}`;

describe("real clients", { timeout: 600_000 }, () => {
  /** @type {import("./support/satchel.js").Demo} */
  let demo;
  let headers = {};

  before(async () => {
    demo = await startDemo();
    headers = { Authorization: `Bearer ${await demo.token("--role", "server")}` };
  });
  after(() => demo?.stop());

  /**
   * Returns urql, and a list that gains a line for each request that it makes.
   * @param {Partial<import("@urql/core").ClientOptions>} options
   */
  function urql(options = {}) {
    /** @type {string[]} */
    const traffic = [];
    const client = new Client({
      url: `${demo.url}/graphql`,
      exchanges: [fetchExchange],
      fetchOptions: { headers },
      async fetch(url, request) {
        const response = await fetch(url, request);
        const format = response.headers.get("Content-Type")?.match(/json|event-stream/);
        const compressed = response.headers.has("Content-Encoding") ? " compressed" : "";
        traffic.push(`${request?.method} ${response.status} ${format}${compressed}`);
        return response;
      },
      ...options,
    });
    return { client, traffic };
  }

  /** Changes the inventory, and returns its new version. */
  const change = async () => (await urql().client.mutation(pay, { amount: 1 })).data.adjustBalance.version;

  /** @param {string} series */
  async function metric(series) {
    const lines = (await (await fetch(`${demo.url}/metrics`, { headers })).text()).split("\n");
    return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length) ?? 0);
  }

  for (const [method, preferGetMethod] of [["GET", true], ["POST", false]]) {
    test(`urql reads over ${method} what it has changed, and is counted`, async () => {
      const { client, traffic } = urql({ preferGetMethod });
      const balance = async () => (await client.query(gold, { player: "player0" })).data.inventory.balance;
      const series = ["inventory", "adjustBalance"].map((field) => `satchel_request_seconds_count{field="${field}"}`);
      const counts = () => Promise.all(series.map(metric));
      const [reads, writes] = await counts();
      const start = await balance();
      await client.mutation(pay, { amount: 5 });
      assert.equal(await balance(), start + 5);
      assert.deepEqual(traffic, [`${method} 200 json`, "POST 200 json", `${method} 200 json`]);
      assert.deepEqual(await counts(), [reads + 2, writes + 1]);
    });

    test(`urql gets a large answer over ${method} compressed`, async () => {
      const { client, traffic } = urql({ preferGetMethod });
      const { data } = await client.query("{ __schema { types { name } } }", {});
      assert.ok(data.__schema.types.some(({ name }) => name === "Inventory"));
      assert.deepEqual(traffic, [`${method} 200 json compressed`]);
    });

    test(`urql persists a query over ${method}`, async () => {
      const persisted = persistedExchange({ preferGetForPersistedQueries: preferGetMethod });
      const { client, traffic } = urql({ exchanges: [persisted, fetchExchange] });
      for (const id of ["potion", "bread"]) {
        const { data } = await client.query(`query ${method}($id: ID!) { prototype(id: $id) { id } }`, { id });
        assert.deepEqual(data, { prototype: { id } });
      }
      // These are the miss, the text, and the hash alone.
      assert.deepEqual(traffic, Array(3).fill(`${method} 200 json`));
    });
  }

  test("urql tells a bad request from a refused change, and both are counted", async () => {
    const { client, traffic } = urql();
    for (const [amount, code, data] of [
      ["5", "INVALID_INPUT", undefined],
      [-1e15, "INSUFFICIENT_FUNDS", { adjustBalance: null }],
    ]) {
      const series = `satchel_refusals_total{code="${code}"}`;
      const earlier = await metric(series);
      const result = await client.mutation(pay, { amount });
      assert.deepEqual(result.error.graphQLErrors.map((error) => error.extensions.code), [code]);
      assert.deepEqual(result.data, data);
      assert.equal(await metric(series), earlier + 1);
    }
    assert.deepEqual(traffic, ["POST 400 json", "POST 200 json"]);
  });

  test("urql subscribes over an event stream", async () => {
    const { client, traffic } = urql({ fetchSubscriptions: true });
    const start = await change();
    const { promise: first, resolve } = Promise.withResolvers();
    const subscription = client.subscription(changed, { after: start }).subscribe(resolve);
    await change();
    const { data } = await first;
    subscription.unsubscribe();
    assert.deepEqual(data, { inventoryChanged: { version: start + 1 } });
    assert.deepEqual(traffic, ["POST 200 event-stream"]);
  });

  test("graphql-sse gets queries, request errors and subscriptions as events", async (t) => {
    const client = createEventClient({ url: `${demo.url}/graphql`, headers, retryAttempts: 0 });
    t.after(() => client.dispose());
    /** @param {import("graphql-sse").RequestParams} request */
    async function firstOf(request) {
      for await (const result of client.iterate(request)) return result;
      throw new Error("the stream was empty");
    }
    assert.deepEqual(await firstOf({ query: "{ __typename }" }), { data: { __typename: "Query" } });
    const refusal = await firstOf({ query: "{ nonsense }" });
    assert.deepEqual(Object.keys(refusal), ["errors"]);
    const start = await change();
    const first = firstOf({ query: changed, variables: { after: start } });
    await change();
    assert.deepEqual(await first, { data: { inventoryChanged: { version: start + 1 } } });
  });
});
