import { hasCode, query } from "../../lib/api.js";
import { div, h } from "../../lib/dom.js";
import { changedKeys } from "../../lib/edits.js";
import { address, go, redraw } from "../../lib/router.js";
import { attributeEditor } from "../../ui/attributes.js";
import { openDialog } from "../../ui/dialog.js";
import { checkbox, field, input, textOf, ticked, wholeNumber } from "../../ui/fields.js";

const blank = {
  id: "", name: "", category: /** @type {string | null} */ (null), tags: /** @type {string[]} */ ([]), price: null, maxStack: 1,
  expiresIn: null, tradable: true, hidden: false, attributes: {}, names: {},
};

/** The field in which a publisher says why. */
export function noteField() {
  const control = input();
  return { element: field("Note", control, "Shown in the list of versions."), value: () => control.value || null };
}

const update = `mutation ($id: ID!, $newId: ID, $input: PrototypeInput!, $baseRevision: Int, $note: String) {
  updatePrototype(id: $id, newId: $newId, input: $input, baseRevision: $baseRevision, note: $note) { id }
}`;

/**
 * After a conflict, the page shows the colleague's values once the dialog is closed, so that the next edit starts from them.
 * @type {(closed: AbortSignal) => (error: unknown) => never}
 */
const showTheirs = (closed) => (error) => {
  if (hasCode(error, "VERSION_CONFLICT")) closed.addEventListener("abort", redraw);
  throw error;
};

/** @param {HTMLInputElement} control */
const numberOrNull = (control) => (control.value ? control.valueAsNumber : null);

/** @type {(control: HTMLInputElement, before: string[]) => string[]} */
function tagsOf(control, before) {
  if (textOf(control) === control.defaultValue) return before;
  const split = before.find((tag) => tag.includes(",") && control.value.includes(tag));
  if (split) throw new Error(`This field would split the tag “${split}” at its comma. Change the tags with an upload.`);
  return control.value.split(",").map((tag) => tag.trim()).filter(Boolean);
}

/**
 * Edits a prototype or, given none, adds one.
 * @param {typeof blank} [prototype]
 * @param {number} [baseRevision] The revision at which the prototype was read. By it, the server keeps what colleagues have changed since.
 */
export function editPrototype(prototype = blank, baseRevision) {
  const isNew = prototype === blank;
  const [id, name] = [input({ value: prototype.id, required: true }), input({ value: prototype.name, required: true })];
  const [category, tags] = [input({ value: prototype.category }), input({ value: prototype.tags.join(", "), placeholder: "sword, magic" })];
  const [price, maxStack] = [wholeNumber({ value: prototype.price, min: 0, required: false }), wholeNumber({ value: prototype.maxStack })];
  const expiresIn = wholeNumber({ value: prototype.expiresIn, required: false, placeholder: "For ever" });
  const [tradable, hidden] = [checkbox(prototype.tradable), checkbox(prototype.hidden)];
  const [attributes, note] = [attributeEditor("Attributes", prototype.attributes), noteField()];
  const names = attributeEditor("Translations", prototype.names, { noun: "locale", keyHint: "zh-TW", textOnly: true });
  openDialog({
    title: isNew ? "New prototype" : `Edit ${prototype.name}`, action: "Publish",
    body: [
      div("pair", field("Name", name), field("Id", id), field("Category", category), field("Tags", tags), field("Price", price), field("Largest stack", maxStack),
        field("Lifetime in seconds", expiresIn), div("stack tight", ticked("Tradable", tradable), ticked("Hidden from players", hidden))),
      attributes.element, names.element, note.element,
    ],
    async submit(_key, closed) {
      /** @type {Record<string, unknown>} */
      const values = {
        name: textOf(name), category: textOf(category) || null, tags: tagsOf(tags, prototype.tags),
        price: numberOrNull(price), maxStack: maxStack.valueAsNumber,
        expiresIn: numberOrNull(expiresIn), tradable: tradable.checked, hidden: hidden.checked, attributes: attributes.value(), names: names.value(),
      };
      const changes = Object.fromEntries(changedKeys(prototype, values).filter((key) => key in values).map((key) => [key, values[key]]));
      const variables = { input: changes, note: note.value() };
      await (isNew
        ? query("mutation ($id: ID!, $input: PrototypeInput!, $note: String) { createPrototype(id: $id, input: $input, note: $note) { id } }", { ...variables, id: id.value })
        : query(update, { ...variables, id: prototype.id, newId: id.value === prototype.id ? null : id.value, baseRevision }).catch(showTheirs(closed)));
      go(address(["catalog", "prototypes", id.value]));
      return `Published ${name.value}`;
    },
  });
}

/** @param {{id: string, name: string, retired: boolean}} prototype */
export function retirePrototype({ id, name, retired }) {
  const [note, action] = [noteField(), retired ? "Bring back" : "Retire"];
  openDialog({
    title: `${action} ${name}?`, action, danger: !retired,
    body: [h("p", {}, retired ? "It can be granted, bought and crafted again." : "It can no longer be granted, bought or crafted. Players keep what they hold."), note.element],
    async submit() {
      await query("mutation ($id: ID!, $retired: Boolean!, $note: String) { retirePrototype(id: $id, retired: $retired, note: $note) { id } }", { id, retired: !retired, note: note.value() });
      redraw();
      return `Published ${name}`;
    },
  });
}
