import { parseJson, typeOf } from "/playground/static/json.js";
import { div, h } from "../lib/dom.js";
import { editsBetween, sameJson, valueAt } from "../lib/edits.js";
import { capitalized, shown } from "../lib/format.js";
import { input, select, textOf } from "./fields.js";
import { button, iconButton } from "./widgets.js";

/** @type {(key: string, kind: string, text: string) => unknown} */
function parsed(key, kind, text) {
  if (kind === "string") return text;
  try {
    const value = parseJson(text);
    if (kind === "object" || typeOf(value) === kind) return value;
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
        plain || typeof value !== "string" ? typeOf(value) : "object", { "aria-label": "Attribute type" }),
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
    const entries = [...rows].map(({ name, kind, text }) => [textOf(name), parsed(name.value, kind.value, text.value)]);
    const attributes = Object.fromEntries(entries);
    if (Object.keys(attributes).length < entries.length) throw new Error(`Two ${noun}s have the same name.`);
    return attributes;
  }

  /** Only the paths that were changed, so that the game's own writes to others are kept. */
  function edits() {
    const changes = editsBetween(initial, value());
    if (!Object.keys(changes.set).length && !changes.unset.length) throw new Error("Nothing was changed.");
    return changes;
  }

  /** @type {Map<string, unknown>} The newer values that the user has been told of, by path. */
  const told = new Map();

  /**
   * Tells of each value that the edits would replace and that the user has not seen. It then counts as seen.
   * @param {Record<string, unknown>} current The attributes as they are stored now.
   * @returns {string[]} One phrase for each.
   */
  function unseenChanges(current) {
    const { set, unset } = edits();
    const phrases = [];
    for (const path of [...Object.keys(set), ...unset]) {
      const stored = valueAt(current, path);
      const seen = told.has(path) ? told.get(path) : valueAt(initial, path);
      const wanted = Object.hasOwn(set, path) ? set[path] : undefined;
      if (sameJson(stored, seen) || sameJson(stored, wanted)) continue;
      told.set(path, stored);
      phrases.push(`${path} is now ${shown(stored)}`);
    }
    return phrases;
  }

  for (const [key, held] of Object.entries(initial)) add(key, held);
  return { element: h("fieldset", {}, h("legend", {}, legend), list, adder), value, edits, unseenChanges };
}
