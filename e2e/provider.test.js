import assert from "node:assert/strict";
import { X509Certificate, generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { rootCertificates } from "node:tls";
import Provider from "oidc-provider";
import { startDemo } from "./support/satchel.js";

const sharedSecret = randomBytes(32).toString("hex");

/** @param {string} kid */
const newKey = (kid) =>
  ({ kid, ...generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" }) });

/** A key whose x5t is the certificate's thumbprint as hex digits, and not as bytes. */
function keyWithBadThumbprint() {
  const certificate = rootCertificates.map((text) => new X509Certificate(text))
    .find(({ publicKey }) => publicKey.asymmetricKeyType === "rsa");
  return {
    ...certificate.publicKey.export({ format: "jwk" }), kid: "legacy", x5c: [certificate.raw.toString("base64")],
    x5t: Buffer.from(certificate.fingerprint.replaceAll(":", "")).toString("base64url"),
  };
}

/**
 * Runs an OpenID provider until the test ends. Its clients are named for players, who are their tokens' subjects.
 * @param {import("node:test").TestContext} t
 */
async function startProvider(t) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = {
    /** Changes the key set on its way out. */
    serves: (keys) => keys,
    /** Replaces the provider's key with a new one. */
    rotate(kid) {
      const running = new Provider(issuer, configuration(newKey(kid)));
      running.use(async (context, next) => {
        await next();
        if (context.path === "/jwks") context.body = { keys: provider.serves(context.body.keys) };
      });
      server.removeAllListeners("request").on("request", running.callback());
    },
    /** Asks the token endpoint. */
    async token(client, { audience = "game", alg = "RS256", ...claims } = {}) {
      const response = await fetch(`${issuer}/token`, { method: "POST", body: new URLSearchParams({
        grant_type: "client_credentials", client_id: client, client_secret: "password",
        resource: `urn:test:${encodeURIComponent(JSON.stringify({ audience, alg, claims }))}`,
      }) });
      const answer = await response.json();
      assert.ok(answer.access_token, JSON.stringify(answer));
      return answer.access_token;
    },
  };
  provider.rotate("first");
  const discovered = await (await fetch(`${issuer}/.well-known/openid-configuration`)).json();
  return Object.assign(provider, { flags: ["--jwks-url", discovered.jwks_uri, "--jwks-issuer", discovered.issuer] });
}

/** The resource that a client asks for says what its token is to be like. */
function configuration(key) {
  return {
    jwks: { keys: [key] },
    cookies: { keys: [sharedSecret] },
    ttl: { ClientCredentials: 600 },
    clients: ["player0", "player1"].map((id) => ({
      client_id: id, client_secret: "password", token_endpoint_auth_method: "client_secret_post",
      grant_types: ["client_credentials"], redirect_uris: [], response_types: [],
    })),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(context, resource) {
          const { audience, alg, claims } = JSON.parse(decodeURIComponent(resource.slice("urn:test:".length)));
          context.state.claims = claims;
          const sign = { alg, key: Buffer.from(sharedSecret) };
          return { scope: "", audience, accessTokenFormat: "jwt", jwt: { sign } };
        },
      },
    },
    extraTokenClaims: (context) => context.state.claims,
  };
}

/** Starts Satchel, and returns a function that gives a query's data, or its first error's code. */
async function startSatchel(t, ...flags) {
  const demo = await startDemo(...flags);
  t.after(demo.stop);
  return async (token, query = "{ viewer { id roles } }") => {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
    const response = await fetch(`${demo.url}/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) });
    const { data, errors } = await response.json();
    return errors?.[0].extensions.code ?? data.viewer ?? data;
  };
}

const player0 = { id: "player0", roles: ["player"] };

test("takes a provider's tokens despite a bad thumbprint, and follows its keys", async (t) => {
  const provider = await startProvider(t);
  provider.serves = (keys) => [keyWithBadThumbprint(), ...keys];
  const ask = await startSatchel(t, ...provider.flags, "--jwks-audience", "ios,game",
    "--jwks-secret", sharedSecret, "--jwks-role-claim", "app_metadata.roles");

  for (const [claims, wanted] of [
    [{}, player0],
    [{ audience: "ios" }, player0],
    [{ audience: "sequel" }, "UNAUTHENTICATED"],
    [{ nbf: Math.ceil(Date.now() / 1000) + 2 }, player0],
    [{ role: "authenticated" }, player0],
    [{ role: "authenticated", alg: "HS256" }, player0],
    [{ role: "admin", alg: "HS256" }, player0],
  ]) assert.deepEqual(await ask(await provider.token("player0", claims)), wanted, JSON.stringify(claims));

  const both = await provider.token("player1", { app_metadata: { roles: ["designer", "guild", "support"] } });
  assert.deepEqual(await ask(both), { id: "player1", roles: ["support", "designer"] });
  const retired = await ask(both, `mutation { retirePrototype(id: "potion") { id } }`);
  assert.deepEqual(retired, { retirePrototype: { id: "potion" } });

  const inUse = await provider.token("player0");
  assert.deepEqual(await ask(inUse), player0);
  provider.rotate("second");
  assert.deepEqual(await ask(await provider.token("player0")), player0);
  assert.equal(await ask(inUse), "UNAUTHENTICATED");
});

test("reads other claims, revokes by either id, and keeps its keys when the provider lists none", async (t) => {
  const provider = await startProvider(t);
  const ask = await startSatchel(t, ...provider.flags, "--jwks-audience", "player0,player1",
    "--jwks-audience-claim", "client_id", "--jwks-player-claim", "custom:player", "--jwks-role-claim", "groups");
  const tokenFor = (id) => provider.token("player0", { "custom:player": id });
  assert.deepEqual(await ask(await tokenFor("ann")), { id: "ann", roles: ["player"] });
  assert.equal(await ask(await provider.token("player0")), "UNAUTHENTICATED");

  const admin = await provider.token("player1", { groups: ["admin"] });
  for (const subject of ["ann", "player0"]) {
    const earlier = await tokenFor("ann");
    assert.equal((await ask(earlier)).id, "ann");
    await ask(admin, `mutation { revokeTokens(subject: "${subject}") }`);
    assert.equal(await ask(earlier), "UNAUTHENTICATED");
  }

  const unused = await tokenFor("bob");
  provider.serves = () => [];
  provider.rotate("unlisted");
  assert.equal(await ask(await tokenFor("cy")), "UNAUTHENTICATED");
  assert.equal((await ask(unused)).id, "bob");
  await assert.rejects(startSatchel(t, ...provider.flags, "--jwks-audience", "game"), /ended with 1/);
});
