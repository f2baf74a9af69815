import { may } from "../../lib/session.js";

/**
 * Queries to start from, by title. They name a player and a prototype that exist.
 * @type {(playerId: string, container: string, prototypeId: string) => Record<string, string>}
 */
export function examples(playerId, container, prototypeId) {
  const where = `playerId: ${JSON.stringify(playerId)}, container: ${JSON.stringify(container)}`;
  return {
    "A player's items": `{
  inventory(${where}) {
    itemCount
    items(first: 3) {
      nodes {
        quantity
        prototype { name }
      }
    }
  }
}`,
    "One attribute only": `# Only the attributes that are asked for leave the database.
{
  inventory(${where}) {
    items(first: 5) {
      nodes {
        prototypeId
        health: int(key: "health")
      }
    }
  }
}`,
    "Balances": `{
  inventory(${where}) {
    balances { currency amount }
  }
}`,
    "Recent history": `{
  inventory(${where}) {
    history(first: 5) {
      nodes { version at actor reason operations { name } }
    }
  }
}`,
    "The dearest prototypes": `{
  prototypes(orderBy: {field: PRICE, direction: DESC}, first: 5) {
    nodes { id name price }
  }
}`,
    ...(may("changeInventory") && { "Grant an item (dry run)": `# Take dryRun out to make the change, and see its update.
mutation {
  grantItem(
    ${where}
    input: {prototypeId: ${JSON.stringify(prototypeId)}}
    options: {reason: "From the console", dryRun: true}
  ) {
    version
    items { prototype { name } after { quantity } }
  }
}` }),
  };
}
