import { hasCode, newKey } from "../lib/api.js";
import { div, fill, h, uniqueId } from "../lib/dom.js";
import { messageOf } from "./states.js";
import { button, notice, toast } from "./widgets.js";

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {import("../lib/dom.js").Child[]} body
 * @property {string} action The submit button's label.
 * @property {boolean} [danger]
 * @property {(key: string) => Promise<string>} submit Resolves to what was done, in words. Every attempt
 *   gets the same idempotency key, so one whose answer was lost cannot happen twice.
 */

/**
 * Opens a modal form. A failure is shown in place, and keeps what was typed.
 * @param {Form} form
 */
export function openDialog({ title, body, action, danger, submit }) {
  const [key, titleId] = [newKey(), uniqueId()];
  const problem = div("problem");
  const confirm = h("button", { class: `button ${danger ? "destroy" : "primary"}` }, action);

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    fill(problem);
    try {
      toast(await submit(key));
      dialog.close();
    } catch (error) {
      const unsure = hasCode(error, "UNAVAILABLE");
      const advice = unsure && h("p", {}, "It may have gone through. Send it again from this dialog to make sure.");
      if (dialog.open) fill(problem, notice("bad", messageOf(error), advice));
      else toast(`${messageOf(error)}${unsure ? " It may have gone through." : ""}`);
    }
    confirm.ariaDisabled = null;
  }

  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": titleId, onclose: () => dialog.remove() },
    h("form", { onsubmit }, h("h2", { id: titleId }, title), div("stack body", ...body), problem,
      h("footer", {}, button("Cancel", () => dialog.close()), confirm)));
  document.body.append(dialog);
  dialog.showModal();
}
