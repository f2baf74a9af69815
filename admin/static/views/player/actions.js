import { query } from "../../lib/api.js";
import { div, h } from "../../lib/dom.js";
import { capitalized, number, summarized } from "../../lib/format.js";
import { attributeEditor } from "../../ui/attributes.js";
import { openDialog } from "../../ui/dialog.js";
import { checkbox, field, reasonInput, select, ticked, wholeNumber } from "../../ui/fields.js";
import { prototypePicker } from "../../ui/prototype.js";

/** @import { Place } from "./player.js" */
/** @import { Item } from "./inspector.js" */

/**
 * Opens a dialog for one change to the inventory, and adds the reason and the idempotency key.
 * @param {Place} place
 * @param {Omit<import("../../ui/dialog.js").Form, "submit">} form
 * @param {(options: {idempotencyKey: string, reason: string}) => Promise<string>} write
 */
export function changeDialog(place, form, write) {
  const reason = reasonInput();
  openDialog({
    ...form,
    body: [...form.body, field("Reason", reason, "Kept in the history. The player does not see it.")],
    submit: (idempotencyKey) => write({ idempotencyKey, reason: reason.value }).finally(place.changed),
  });
}

/** @type {(place: Place, name: string, input: object, options: object) => Promise<unknown>} */
const mutate = (place, name, input, options) =>
  query(`mutation ($playerId: ID!, $container: ID!, $input: ${capitalized(name)}Input!, $options: WriteOptions) {
    ${name}(playerId: $playerId, container: $container, input: $input, options: $options) { version }
  }`, { ...place.ref, input, options });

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
  changeDialog(place, { title: `Edit ${item.prototype.name}`, action: "Save", body }, async (options) => {
    await mutate(place, "updateItem", { itemId: item.id, ...own.edits() }, options);
    return `Saved ${item.prototype.name}`;
  });
}

/** @type {(place: Place, item: Item) => void} */
export function moveItem(place, item) {
  const target = select(place.containers.filter((id) => id !== place.ref.container).map((id) => [id, capitalized(id)]));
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
  changeDialog(place, { title: `Remove ${item.prototype.name}?`, action: "Remove", danger: true, body }, async (options) => {
    await mutate(place, "removeItem", { itemId: item.id, quantity: quantity.valueAsNumber }, options);
    return `Removed ${item.prototype.name}`;
  });
}

/** @type {(place: Place, balance: {currency: string, amount: number}, name: string) => void} */
export function adjustBalance(place, { currency, amount: held }, name) {
  const outcome = h("output", { class: "muted" }, `The balance is ${number(held)}.`);
  const delta = () => Number(direction.value) * (amount.valueAsNumber || 0);
  const oninput = () => (outcome.value = `The balance goes from ${number(held)} to ${number(held + delta())}.`);
  const direction = select([["1", "Add"], ["-1", "Take away"]], "1", { oninput });
  const amount = wholeNumber({ oninput, autofocus: true });
  const body = [div("pair", field("Change", direction), field("Amount", amount)), outcome];
  changeDialog(place, { title: `Adjust ${name}`, action: "Adjust", body }, async (options) => {
    await mutate(place, "adjustBalance", { currency, amount: delta() }, options);
    return `Adjusted ${name}`;
  });
}
