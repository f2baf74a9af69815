import { div, h } from "../lib/dom.js";
import { capitalized, changedKeys } from "../lib/format.js";
import { input, select } from "./fields.js";
import { button, iconButton } from "./widgets.js";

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
