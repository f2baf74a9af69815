import { changedKeys } from "../../lib/edits.js";
import { capitalized, counted, listed, moment, number, shown } from "../../lib/format.js";

/** @typedef {{quantity: number, ownAttributes: Record<string, unknown>, slot: string | null, expiresAt: string | null}} ItemState */
/** @typedef {{itemId: string, prototype: {name: string}, before: ItemState | null, after: ItemState | null}} ItemChange */
/** @typedef {{playerId: string, container: string, version: number}} ChangeLink */
/** @typedef {{items: ItemChange[], balances: {currency: string, before: number, after: number}[]}} Effects */
/**
 * @typedef {Effects & ChangeLink & {
 *   at: string, actor: string, actorRole: string, reason: string | null, capacityAdded: number, linked: ChangeLink[],
 *   operations: {name: string, subject: string | null}[], expired: {quantity: number, prototype: {name: string}}[],
 * }} Change
 */
/** @typedef {Record<"currency" | "slot" | "shop", (id: string) => string>} Names Display names by id. */

const state = "{ quantity ownAttributes slot expiresAt }";

/** The selection that makes Effects, from a change or a receipt. */
export const effectFields = `items { itemId prototype { name } before ${state} after ${state} } balances { currency before after }`;

/** The selection that makes a Change. */
export const changeFields = `playerId container version at actor actorRole reason capacityAdded linked { playerId container version }
  operations { name subject } expired { quantity prototype { name } } ${effectFields}`;

/** @param {ItemChange} item */
export const gain = ({ before, after }) => (after?.quantity ?? 0) - (before?.quantity ?? 0);

/** @type {(quantity: number | bigint, name: string) => string} */
export const stackOf = (quantity, name) => (Number(quantity) === 1 ? name : `${number(quantity)} × ${name}`);

/**
 * What came in (sign 1) or went out (sign -1), with the stacks of one kind added up.
 * @type {(change: Effects, names: Names, sign: number) => string}
 */
function goods({ items, balances }, names, sign) {
  /** @type {Map<string, bigint>} Several stacks can add up to more than 2^53. */
  const totals = new Map();
  for (const item of items) {
    const { name } = item.prototype;
    totals.set(name, (totals.get(name) ?? 0n) + BigInt(sign * gain(item)));
  }
  return listed([
    ...[...totals].filter(([, quantity]) => quantity > 0).map(([name, quantity]) => stackOf(quantity, name)),
    ...balances.filter(({ before, after }) => sign * (after - before) > 0)
      .map(({ currency, before, after }) => `${number(Math.abs(after - before))} ${names.currency(currency).toLowerCase()}`),
  ]);
}

/**
 * How an item that stayed is different, apart from its quantity.
 * @type {(item: ItemChange, names: Names) => string[]}
 */
export function alterations({ before, after }, names) {
  if (!before || !after) return [];
  const phrases = changedKeys(before.ownAttributes, after.ownAttributes)
    .map((key) => `${key} ${shown(before.ownAttributes[key])} → ${shown(after.ownAttributes[key])}`);
  if (before.slot !== after.slot) phrases.push(after.slot ? `equipped in ${names.slot(after.slot)}` : "unequipped");
  if (before.expiresAt !== after.expiresAt) phrases.push(after.expiresAt ? `expires ${moment(after.expiresAt)}` : "never expires");
  return phrases;
}

/**
 * Says in one sentence what a change did.
 * @type {(change: Change, names: Names) => string}
 */
export function sentence(change, names) {
  const [got, lost] = [goods(change, names, 1), goods(change, names, -1)];
  /** @type {(items: ItemChange[]) => string} */
  const named = (items) => listed([...new Set(items.map((item) => item.prototype.name))]);
  const touched = named(change.items);
  const other = change.linked[0];
  const elsewhere = !other ? "elsewhere" : other.playerId === change.playerId ? other.container : other.playerId;
  const operations = change.operations.filter(({ name }) => name !== "require");
  const { name, subject } = operations.every((each) => each.name === operations[0].name) && operations[0] || { name: "", subject: "" };
  /** @type {(word: string, text: string) => string} */
  const optional = (word, text) => text && ` ${word} ${text}`;
  const slots = `${change.capacityAdded < 0 ? "took back" : "added"} ${counted(Math.abs(change.capacityAdded), "slot")}`;

  switch (name) {
    case "grantItem": return got ? `Granted ${got}` : `Sent a grant to the ${elsewhere}`;
    case "import": return `Imported ${got}`;
    case "buyItem": return `Bought ${got}${optional("for", lost)}`;
    case "sellItem": return `Sold ${lost}${optional("for", got)}`;
    case "craft": return `Crafted ${got}${optional("from", lost)}`;
    case "openItem": return `Opened ${lost || subject}${optional("and found", got)}`;
    case "equip": return `Equipped ${named(change.items.filter((item) => item.after?.slot)) || "an item"}`;
    case "unequip": return `Unequipped ${touched || subject}`;
    case "splitStack": return `Split a stack of ${touched}`;
    case "mergeStacks": return `Merged stacks of ${touched}`;
    case "replacePrototype": return `Replaced ${subject}${optional("with", touched)}`;
    case "moveItem": return `Moved ${lost} to ${elsewhere}`;
    case "transfer": return `Sent ${lost} to ${elsewhere}`;
    case "receive": return got ? `Received ${got} from ${elsewhere}` : `Handed ${lost} to ${elsewhere}`;
    case "claimMail": return `Claimed ${got || "nothing"} from the mailbox`;
    case "offerTrade": return `Offered a trade to ${subject}`;
    case "declineTrade": return "Declined a trade";
    case "cancelTrade": return "Withdrew a trade";
    case "acceptTrade":
    case "trade": return `Traded ${lost || "nothing"} to ${subject ?? elsewhere} for ${got || "nothing"}`;
    case "revertChange": return subject ? `Undid change ${subject}` : `Undid a change along with ${elsewhere}`;
    case "restoreStep": return `Went back to version ${subject}, as one step of a longer restore`;
    case "restore": return `Restored to version ${subject}`;
  }
  const edited = named(change.items.filter((item) => alterations(item, names).length));
  const clauses = [got && `added ${got}`, lost && `removed ${lost}`, edited && `edited ${edited}`, change.capacityAdded && slots];
  return capitalized(clauses.filter(Boolean).join("; ") || (touched ? `rearranged ${touched}` : "changed nothing"));
}
