import { hasCode, query } from "../../lib/api.js";
import { div, h } from "../../lib/dom.js";
import { sameJson } from "../../lib/edits.js";
import { capitalized, number, summarized } from "../../lib/format.js";
import { attributeEditor } from "../../ui/attributes.js";
import { openDialog, refuseIfStale } from "../../ui/dialog.js";
import { checkbox, field, reasonInput, select, ticked, wholeNumber } from "../../ui/fields.js";
import { prototypePicker } from "../../ui/prototype.js";

/** @import { Place } from "./player.js" */
/** @import { Item } from "./inspector.js" */

/**
 * Opens a dialog for one change to the inventory, and adds the reason and the idempotency key.
 * @param {Place} place
 * @param {Omit<import("../../ui/dialog.js").Form, "submit">} form
 * @param {(options: {idempotencyKey: string, reason: string}, closed: AbortSignal) => Promise<string>} write
 */
export function changeDialog(place, form, write) {
  const reason = reasonInput();
  openDialog({
    ...form,
    body: [...form.body, field("Reason", reason, "Kept in the history. The player does not see it.")],
    submit: (idempotencyKey, closed) => write({ idempotencyKey, reason: reason.value }, closed).finally(place.changed),
  });
}

/** @type {(place: Place, name: string, input: object, options: object) => Promise<unknown>} */
const mutate = (place, name, input, options) =>
  query(`mutation ($playerId: ID!, $container: ID!, $input: ${capitalized(name)}Input!, $options: WriteOptions) {
    ${name}(playerId: $playerId, container: $container, input: $input, options: $options) { version }
  }`, { ...place.ref, input, options });

/** @typedef {Pick<Item, "quantity" | "slot" | "ownAttributes"> & {prototype: {id: string, name: string}}} StoredItem */

/** How often a write is tried while the game keeps changing the inventory between the check and the write. */
const maxAttempts = 10;

/**
 * Checks an item as it is now, and writes only if the inventory is still as it was when checked.
 * @param {Place} place
 * @param {string} itemId
 * @param {AbortSignal} signal
 * @param {(item: StoredItem) => string[]} unseenChanges What the user must be told before the write may go ahead.
 * @param {(ifVersion: number) => Promise<unknown>} write
 */
async function writeChecked(place, itemId, signal, unseenChanges, write) {
  let minVersion = 0;
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    const { inventory } = await query(`query ($playerId: ID!, $container: ID!, $itemId: ID!, $minVersion: SafeInt) {
      inventory(playerId: $playerId, container: $container, minVersion: $minVersion) {
        version item(id: $itemId) { quantity slot ownAttributes prototype { id name } }
      }
    }`, { ...place.ref, itemId, minVersion }, signal);
    if (!inventory?.item) throw new Error("The item is no longer here. It was removed, used or moved.");
    refuseIfStale(unseenChanges(inventory.item));
    try {
      return await write(inventory.version);
    } catch (error) {
      if (!hasCode(error, "VERSION_CONFLICT")) throw error;
      minVersion = inventory.version + 1;
    }
  }
  throw new Error("The inventory is changing too fast to check, so nothing was done. Try again.");
}

/** @param {Place} place */
export function grant(place) {
  const [picker, quantity, own, overflow] = [prototypePicker("Item"), wholeNumber({ value: 1 }), attributeEditor("Its own attributes"), checkbox()];
  const body = [picker.element, div("pair", field("Quantity", quantity), ticked("Mail what does not fit", overflow)), own.element];
  changeDialog(place, { title: "Grant an item", action: "Grant", body }, async (options) => {
    await mutate(place, "grantItem", { prototypeId: picker.value(), quantity: quantity.valueAsNumber, attributes: own.value(), mailOverflow: overflow.checked }, options);
    return `Granted to ${place.ref.playerId}`;
  });
}

/** @type {(place: Place, item: Item) => void} */
export function editItem(place, item) {
  const own = attributeEditor("Its own attributes", item.ownAttributes);
  const inherited = summarized(item.prototype.attributes);
  const body = [own.element, inherited && h("small", {}, `Unless set here, the catalog's values apply: ${inherited}`)];
  let seenQuantity = item.quantity;

  /** @param {StoredItem} now */
  function unseenChanges(now) {
    const changes = own.unseenChanges(now.ownAttributes);
    // An edit changes every item of the stack.
    if (now.quantity > seenQuantity) changes.push(`the stack now holds ${number(now.quantity)}`);
    seenQuantity = Math.max(seenQuantity, now.quantity);
    return changes;
  }

  changeDialog(place, { title: `Edit ${item.prototype.name}`, action: "Save", body }, async (options, closed) => {
    const input = { itemId: item.id, ...own.edits() };
    await writeChecked(place, item.id, closed, unseenChanges,
      (ifVersion) => mutate(place, "updateItem", input, { ...options, ifVersion }));
    return `Saved ${item.prototype.name}`;
  });
}

/** @param {Place} place */
const targetSelect = ({ containers, ref }) =>
  select(containers.filter((id) => id !== ref.container).map((id) => [id, capitalized(id)]));

/** @type {(place: Place, item: Item) => void} */
export function moveItem(place, item) {
  const target = targetSelect(place);
  const quantity = wholeNumber({ value: item.quantity, max: item.quantity });
  const body = [div("pair", field("To", target), field("Quantity", quantity))];
  changeDialog(place, { title: `Move ${item.prototype.name}`, action: "Move", body }, async (options) => {
    await mutate(place, "moveItem", { itemId: item.id, quantity: quantity.valueAsNumber, toContainer: target.value }, options);
    return `Moved ${item.prototype.name} to ${target.value}`;
  });
}

/** @type {(place: Place, item: Item) => void} */
export function removeItem(place, item) {
  const quantity = wholeNumber({ value: item.quantity, max: item.quantity });
  const body = [h("p", {}, `This takes it away from ${place.ref.playerId}. You can undo it from the history.`), field("Quantity", quantity)];
  /** @type {StoredItem} */
  let seen = item;

  /**
   * A stack that has grown needs no warning, since only the quantity typed is taken.
   * @param {StoredItem} now
   */
  function unseenChanges(now) {
    const changes = [];
    if (now.prototype.id !== seen.prototype.id) changes.push(`it is now ${now.prototype.name}`);
    if (now.slot && !seen.slot) changes.push("it is now equipped");
    if (!sameJson(now.ownAttributes, seen.ownAttributes)) {
      changes.push(`it now has ${summarized(now.ownAttributes) || "no attributes of its own"}`);
    }
    seen = now;
    return changes;
  }

  const form = { title: `Remove ${item.prototype.name}?`, action: "Remove", danger: true, body };
  changeDialog(place, form, async (options, closed) => {
    const input = { itemId: item.id, quantity: quantity.valueAsNumber };
    await writeChecked(place, item.id, closed, unseenChanges,
      (ifVersion) => mutate(place, "removeItem", input, { ...options, ifVersion }));
    return `Removed ${item.prototype.name}`;
  });
}

/** @type {(place: Place, balance: {currency: string, amount: number}, name: string) => void} */
export function adjustBalance(place, { currency, amount: held }, name) {
  const outcome = h("output", { class: "muted" }, `The balance is ${number(held)}.`);
  const canAdd = !place.isFormer && place.currencies.includes(currency);
  const delta = () => Number(direction.value) * amount.valueAsNumber;
  function oninput() {
    outcome.value = Number.isSafeInteger(delta())
      ? `The balance goes from ${number(held)} to ${number(BigInt(held) + BigInt(delta()))}.`
      : outcome.defaultValue;
  }
  const direction = select(canAdd ? [["1", "Add"], ["-1", "Take away"]] : [["-1", "Take away"]], null, { oninput });
  const amount = wholeNumber({ oninput, autofocus: true });
  const body = [div("pair", field("Change", direction), field("Amount", amount)), outcome];
  changeDialog(place, { title: `Adjust ${name}`, action: "Adjust", body }, async (options) => {
    await mutate(place, "adjustBalance", { currency, amount: delta() }, options);
    return `Adjusted ${name}`;
  });
}

/**
 * Moves currency out of a container that has left the catalog, so that emptying it destroys nothing.
 * @type {(place: Place, balance: {currency: string, amount: number}, name: string) => void}
 */
export function moveBalance(place, { currency, amount: held }, name) {
  const target = targetSelect(place);
  const amount = wholeNumber({ value: held, max: held });
  const body = [div("pair", field("To", target), field("Amount", amount))];
  changeDialog(place, { title: `Move ${name}`, action: "Move", body }, async (options) => {
    const currencies = [{ currency, amount: amount.valueAsNumber }];
    await mutate(place, "transfer", { toPlayerId: place.ref.playerId, toContainer: target.value, currencies }, options);
    return `Moved ${name} to ${target.value}`;
  });
}
