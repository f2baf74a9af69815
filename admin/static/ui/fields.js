import { div, h, uniqueId } from "../lib/dom.js";
import { capitalized, changedKeys } from "../lib/format.js";
import { coalesced } from "../lib/timing.js";
import { button, iconButton } from "./widgets.js";

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLElement} */
export function field(label, control, hint) {
  control.id = uniqueId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return div("field", h("label", { for: control.id }, label), control, hint && h("small", { id: `${control.id}-hint` }, hint));
}

/** @param {Record<string, unknown>} [attributes] */
export const input = (attributes) => h("input", { type: "text", autocomplete: "off", ...attributes });

/** @param {Record<string, unknown>} [attributes] */
export const wholeNumber = (attributes) => input({ type: "number", step: 1, min: 1, max: Number.MAX_SAFE_INTEGER, required: true, ...attributes });

/** @type {(label: string, box: HTMLInputElement) => HTMLElement} */
export const ticked = (label, box) => h("label", { class: "check" }, box, label);

/** @param {boolean} [checked] */
export const checkbox = (checked) => h("input", { type: "checkbox", checked });

/** @type {(choices: [value: string, label: string][], chosen?: string | null, attributes?: Record<string, unknown>) => HTMLSelectElement} */
export const select = (choices, chosen, attributes) =>
  h("select", attributes, choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

/** @type {(label: string, value: string | null, search: () => void, signal?: AbortSignal) => HTMLInputElement} */
export const searchBox = (label, value, search, signal) =>
  input({ type: "search", placeholder: label, "aria-label": label, value, oninput: coalesced(search, signal) });

/** @type {(categories: string[], chosen: string | null, onchange: () => void) => HTMLSelectElement} */
export const categorySelect = (categories, chosen, onchange) =>
  select([["", "All categories"], ...categories.map((name) => /** @type {[string, string]} */ ([name, name]))], chosen, { "aria-label": "Category", onchange });

/** @type {(key: string, kind: string, text: string) => unknown} */
function parsed(key, kind, text) {
  if (kind === "string") return text;
  try {
    const value = JSON.parse(text);
    if (kind === "object" || typeof value === kind) return value;
  } catch {
    // Refused below, in the form's words.
  }
  throw new Error(`${key} must be ${kind === "number" ? "a number" : kind === "boolean" ? "true or false" : "JSON"}.`);
}

/**
 * Rows of name, type and value. The type is chosen and never guessed, so the text "007" stays text.
 * @param {string} legend
 * @param {Record<string, unknown>} [initial]
 * @param {{noun?: string, keyHint?: string, textOnly?: boolean}} [words]
 */
export function attributeEditor(legend, initial = {}, { noun = "attribute", keyHint = "Name", textOnly = false } = {}) {
  /** @type {Set<{name: HTMLInputElement, kind: HTMLSelectElement, text: HTMLInputElement}>} */
  const rows = new Set();
  const list = div("stack tight");
  const adder = button(`Add ${noun}`, () => add("", "").name.focus(), { icon: "plus", kind: "quiet small" });

  /** @type {(key: string, value: unknown) => {name: HTMLInputElement}} */
  function add(key, value) {
    // A one-line input drops line breaks, so such text is edited as JSON.
    const plain = typeof value === "string" && !/[\r\n]/.test(value);
    const row = {
      name: input({ value: key, required: true, placeholder: keyHint, "aria-label": `${capitalized(noun)} name` }),
      kind: select([["string", "Text"], ["number", "Number"], ["boolean", "True/false"], ["object", "JSON"]],
        plain || typeof value !== "string" ? typeof value : "object", { "aria-label": "Attribute type" }),
      text: input({ value: plain ? value : JSON.stringify(value), placeholder: "Value", "aria-label": `Value of ${key || `new ${noun}`}` }),
    };
    const line = div(textOnly ? "attribute text-only" : "attribute", row.name, !textOnly && row.kind, row.text, iconButton(`Remove ${key || `new ${noun}`}`, "close", () => {
      rows.delete(row);
      line.remove();
      adder.focus();
    }));
    rows.add(row);
    list.append(line);
    return row;
  }

  function value() {
    const entries = [...rows].map(({ name, kind, text }) => [name.value, parsed(name.value, kind.value, text.value)]);
    const attributes = Object.fromEntries(entries);
    if (Object.keys(attributes).length < entries.length) throw new Error(`Two ${noun}s have the same name.`);
    return attributes;
  }

  /** Only what was changed, so that the game's own writes to other keys are kept. */
  function edits() {
    const now = value();
    const keys = changedKeys(initial, now);
    if (!keys.length) throw new Error("Nothing was changed.");
    return {
      set: Object.fromEntries(keys.filter((key) => Object.hasOwn(now, key)).map((key) => [key, now[key]])),
      unset: keys.filter((key) => !Object.hasOwn(now, key)),
    };
  }

  for (const [key, held] of Object.entries(initial)) add(key, held);
  return { element: h("fieldset", {}, h("legend", {}, legend), list, adder), value, edits };
}
