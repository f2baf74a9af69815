import { div, fill, h, uniqueId } from "../lib/dom.js";
import { messageOf } from "./states.js";
import { button, notice, toast } from "./widgets.js";

/**
 * @typedef {object} ModalForm
 * @property {string} title
 * @property {import("../lib/dom.js").Child[]} body
 * @property {string} action The submit button's label.
 * @property {boolean} [danger]
 * @property {() => Promise<string>} submit Resolves to what was done, in words.
 * @property {() => string | undefined} [advice] What to say under a failure.
 * @property {() => boolean} [isLocked] Whether the fields must stay as they are after a failure.
 */

/** Enter in one of these searches or chooses. A browser would submit the form too. */
const choosers = "select, input:not([type=text], [type=number], [type=file])";

/**
 * Enter that is held down would also confirm whatever the first attempt goes on to show.
 * @param {KeyboardEvent} event
 */
function onkeydown(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.key !== "Enter" || target.matches("textarea")) return;
  if (event.repeat || target.matches(choosers)) event.preventDefault();
}

/**
 * So would the second half of a double click.
 * @param {MouseEvent} event
 */
function onclick(event) {
  if (event.detail > 1) event.preventDefault();
}

/**
 * Shows a form in a modal dialog. A failure is shown in place, and keeps what was typed.
 * @param {ModalForm} form
 */
export function showForm({ title, body, action, danger, submit, advice, isLocked }) {
  const titleId = uniqueId();
  const fields = h("fieldset", { class: "stack" }, ...body);
  const problem = div("problem");
  const confirm = h("button", { class: `button ${danger ? "destroy" : "primary"}`, onclick }, action);

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    const focused = /** @type {HTMLElement | null} */ (fields.querySelector(":focus"));
    if (focused) confirm.focus();
    fields.disabled = true;
    fill(problem);
    try {
      toast(await submit());
      dialog.close();
    } catch (error) {
      const next = advice?.();
      if (dialog.open) fill(problem, notice("bad", messageOf(error), next && h("p", {}, next)));
      else toast(`${title}: ${messageOf(error)}`);
    }
    confirm.ariaDisabled = null;
    fields.disabled = isLocked?.() ?? false;
    focused?.focus();
  }

  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": titleId, onclose: () => dialog.remove() },
    h("form", { onsubmit, onkeydown }, h("h2", { id: titleId }, title), div("body", fields), problem,
      h("footer", {}, button("Cancel", () => dialog.close()), confirm)));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
