import { div, h, uniqueId } from "../lib/dom.js";
import { base64Of } from "../lib/files.js";
import { coalesced } from "../lib/timing.js";

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLElement} */
export function field(label, control, hint) {
  control.id = uniqueId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return div("field", h("label", { for: control.id }, label), control, hint && h("small", { id: `${control.id}-hint` }, hint));
}

/** @param {Record<string, unknown>} [attributes] */
export const input = (attributes) => h("input", { type: "text", autocomplete: "off", ...attributes });

/**
 * What was typed, or the first value if nothing was. An input drops that value's line breaks, which is no edit.
 * @param {HTMLInputElement} control
 */
export const textOf = ({ value, defaultValue }) =>
  (value === defaultValue.replace(/[\r\n]/g, "") ? defaultValue : value);

/** @param {Record<string, unknown>} [attributes] */
export const wholeNumber = (attributes) => input({ type: "number", step: 1, min: 1, max: Number.MAX_SAFE_INTEGER, required: true, ...attributes });

/** Spaces alone do not count as a reason. */
export const reasonInput = () => input({ required: true, pattern: ".*\\S.*" });

/** @type {(label: string, box: HTMLInputElement) => HTMLElement} */
export const ticked = (label, box) => h("label", { class: "check" }, box, label);

/** @param {boolean} [checked] */
export const checkbox = (checked) => h("input", { type: "checkbox", checked });

/** @type {(choices: [value: string, label: string][], chosen?: string | null, attributes?: Record<string, unknown>) => HTMLSelectElement} */
export const select = (choices, chosen, attributes) =>
  h("select", attributes, choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

/** @type {(label: string, value: string | null, search: () => void, signal?: AbortSignal) => HTMLInputElement} */
export const searchBox = (label, value, search, signal) =>
  input({
    type: "search", placeholder: label, "aria-label": label, value,
    oninput: coalesced(search, signal),
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && search(),
  });

/**
 * Reads files as they are chosen. A browser reports no change when the same file is chosen again, whatever
 * has happened to it on disk, so the control is emptied each time and the names are shown below it.
 * @param {string} label
 * @param {string} hint
 * @param {() => void} changed
 */
export function fileChooser(label, hint, changed) {
  /** @type {Promise<{name: string, base64: string}[]>} */
  let contents = Promise.resolve([]);
  const names = h("output", {});
  const control = h("input", { type: "file", multiple: true, onchange() {
    const files = [...(control.files ?? [])];
    control.value = "";
    contents = Promise.all(files.map(async (file) => ({ name: file.name, base64: await base64Of(file) })));
    names.value = files.map((file) => file.name).join(", ");
    changed();
  } });
  const element = field(label, control, hint);
  control.after(names);
  return { element, files: () => contents };
}

/** @type {(categories: string[], chosen: string | null, onchange: () => void) => HTMLSelectElement} */
export const categorySelect = (categories, chosen, onchange) =>
  select([["", "All categories"], ...categories.map((name) => /** @type {[string, string]} */ ([name, name]))], chosen, { "aria-label": "Category", onchange });
