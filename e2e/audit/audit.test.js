import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { serverAudits } from "graphql-http";
import { startDemo } from "../support/satchel.js";

describe("GraphQL over HTTP", () => {
  /** @type {import("../support/satchel.js").Demo} */
  let demo;
  let token = "";

  before(async () => {
    demo = await startDemo();
    token = await demo.token("--role", "server");
  });
  after(() => demo?.stop());

  /** @type {typeof fetch} */
  function fetchSignedIn(url, options) {
    const headers = new Headers(options?.headers);
    headers.set("Authorization", `Bearer ${token}`);
    return fetch(url, { ...options, headers });
  }

  const audits = serverAudits({ url: () => `${demo.url}/graphql`, fetchFn: fetchSignedIn });
  const required = audits.filter(({ name }) => !name.startsWith("MAY "));
  assert.deepEqual(new Set(required.map(({ name }) => name.split(" ")[0])), new Set(["MUST", "SHOULD"]));

  for (const audit of required) {
    test(`${audit.id} ${audit.name}`, async () => {
      const result = await audit.fn();
      if (result.status !== "ok") assert.fail(result.reason);
    });
  }
});
