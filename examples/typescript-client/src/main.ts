import { type ApolloClient, CombinedGraphQLErrors } from "@apollo/client";
import { lastValueFrom, map, takeWhile, tap } from "rxjs";
import { connect } from "./client.ts";
import { BagChangedDocument, type BagChangedSubscription, BagDocument, BuyDocument, ViewerDocument } from "./generated/graphql.ts";

/** Returns a result's data, or throws the reason that it has none. */
function dataOf<Data>({ data, error }: { data?: Data; error?: Error }): Data {
  if (!data) throw error ?? new Error("Satchel sent no data.");
  return data;
}

/** Prints the bag's first page, and returns the version that it showed. */
async function showBag(client: ApolloClient, player: string): Promise<number> {
  const { inventory } = dataOf(await client.query({ query: BagDocument, variables: { player } }));
  if (!inventory) throw new Error(`There is no player ${player}.`);
  console.log(`${player} has ${inventory.gold} gold and ${inventory.items.totalCount} stacks:`);
  for (const item of inventory.items.nodes) console.log(`  ${item.quantity} x ${item.prototype.name}`);
  return inventory.version;
}

/** Buys two potions, and returns the bag's version after that. */
async function buyPotions(client: ApolloClient, player: string): Promise<number> {
  const purchase = { shopId: "general", prototypeId: "potion", quantity: 2, expectedUnitPrice: 10 };
  // One key for each press of the button: sending it again cannot buy twice.
  const variables = { player, purchase, key: crypto.randomUUID() };
  const { buyItem } = dataOf(await client.mutate({ mutation: BuyDocument, variables }));
  if (!buyItem) throw new Error("Satchel sent no receipt.");
  console.log("Bought 2 potions.");
  return buyItem.version;
}

function showChange(change: BagChangedSubscription["inventoryChanged"]): void {
  console.log(`Version ${change.version}:`);
  for (const { prototype, before, after } of change.items) {
    console.log(`  ${prototype.name}: ${before?.quantity ?? 0} -> ${after?.quantity ?? 0}`);
  }
  for (const { currency, before, after } of change.balances) console.log(`  ${currency}: ${before} -> ${after}`);
}

async function play(client: ApolloClient): Promise<void> {
  const player = dataOf(await client.query({ query: ViewerDocument })).viewer.id;
  const shown = await showBag(client, player);
  const bought = await buyPotions(client, player);
  // The purchase is already over, but afterVersion delivers everything since the page was read.
  const changes = client.subscribe({ query: BagChangedDocument, variables: { player, afterVersion: shown } }).pipe(
    map((result) => dataOf(result).inventoryChanged),
    tap(showChange),
    // A game would keep listening.
    takeWhile(({ version }) => version < bought, true),
  );
  await lastValueFrom(changes);
}

const { SATCHEL_URL: url = "http://127.0.0.1:8080", SATCHEL_TOKEN: token } = process.env;
if (!token) throw new Error("Set SATCHEL_TOKEN to the output of: satchel token --role player --player player0");
try {
  await play(connect(url, token));
} catch (error) {
  if (!CombinedGraphQLErrors.is(error)) throw error;
  for (const { extensions } of error.errors) console.error(`Refused: ${String(extensions?.code)}`);
  process.exitCode = 1;
}
