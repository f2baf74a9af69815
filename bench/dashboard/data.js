import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { eventually } from "../../e2e/support/dashboard.js";
import { root } from "../../e2e/support/satchel.js";

/** @typedef {Awaited<ReturnType<typeof import("../../e2e/support/dashboard.js").startDashboard>>} Site */

const demoPlayers = 36;
const censuses = 3;
const writers = 50;

/**
 * Adds rows to the sample catalog, whose shops, recipes and loot then stay valid.
 * @type {(site: Site, size: number) => Promise<void>}
 */
async function growCatalog({ api }, size) {
  const sample = await readFile(join(root, "internal", "sample", "catalog", "items.csv"));
  const { prototypes } = await api("{ prototypes(first: 1) { totalCount } }");
  const rarities = ["common", "uncommon", "rare", "epic", "legendary"];
  const rows = Array.from({ length: size - prototypes.totalCount }, (_, i) => `relic${i},Ancient Relic ${i},weapon,${10 + i},${rarities[i % rarities.length]},${i % 200}`);
  const relics = Buffer.from(["id,name,category,price,rarity,attack", ...rows].join("\n"));
  await api("mutation ($files: [CatalogFileInput!]!) { publishCatalog(files: $files) { revision } }",
    { files: [{ name: "items.csv", base64: sample.toString("base64") }, { name: "relics.csv", base64: relics.toString("base64") }] });
}

/**
 * Makes `size` changes to one item of a new player, and returns the item's id.
 * @type {(site: Site, playerId: string, size: number) => Promise<string>}
 */
async function writeHistory({ api, apply }, playerId, size) {
  await apply(playerId, { grantItem: { prototypeId: "iron-sword" } });
  const { inventory } = await api("query ($playerId: ID!) { inventory(playerId: $playerId) { items { nodes { id } } } }", { playerId });
  const itemId = inventory.items.nodes[0].id;
  const operations = [{ updateItem: { itemId, increment: { kills: 1 } } }, { adjustBalance: { currency: "gold", amount: 3 } }];
  let left = size - 1;
  await Promise.all(Array.from({ length: writers }, async () => {
    while (left-- > 0) await api("mutation ($playerId: ID!, $operations: [Operation!]!) { apply(playerId: $playerId, operations: $operations) { version } }", { playerId, operations });
  }));
  return itemId;
}

/**
 * Runs a job to its end, and returns its id.
 * @type {(site: Site, start: string) => Promise<string>}
 */
async function runJob({ api }, start) {
  const { job: { id } } = await api(`mutation { job: ${start} { id } }`);
  await eventually(async () => (await api("query ($id: ID!) { job(id: $id) { status } }", { id })).job.status, "DONE");
  return id;
}

/**
 * Gives a demo server `size` each of players, prototypes, items of one player and changes of another.
 * @param {Site} site
 * @param {number} size
 * @returns The addresses of what it made.
 */
export async function populate(site, size) {
  await growCatalog(site, size);
  await site.demo.seed("--players", String(demoPlayers + 1), "--container", "bank", "--items", String(size));
  await site.demo.seed("--players", String(size - 1), "--items", "20");
  const itemId = await writeHistory(site, "veteran", size);
  const holders = await runJob(site, `startHoldersJob(input: {prototypeId: "potion"})`);
  let census = "";
  for (let i = 0; i < censuses; i++) census = await runJob(site, "startCensusJob");
  return {
    items: `players/player${demoPlayers}?container=bank`,
    history: "players/veteran/history",
    trail: `players/veteran/trail/${itemId}`,
    holders: `jobs/${holders}`,
    census: `jobs/${census}`,
  };
}
