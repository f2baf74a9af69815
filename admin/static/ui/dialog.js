import { newWrite, recorded, unsettledWrite } from "../lib/unsettled.js";
import { showForm } from "./form.js";
import { sendAgain, settleFirst } from "./settle.js";

/**
 * @typedef {object} Form
 * @property {string} title
 * @property {import("../lib/dom.js").Child[]} body
 * @property {string} action The submit button's label.
 * @property {boolean} [danger]
 * @property {(key: string, closed: AbortSignal) => Promise<string>} submit Resolves to what was done, in words.
 *   If the answer to a request with this idempotency key is lost, that very request is sent again in place of
 *   `submit`. A read that comes before the write takes `closed`, so that nothing is sent after Cancel.
 */

/**
 * Stops a write that would destroy or replace something that the user has not seen, and shows it to them.
 * @param {string[]} changes Phrases that say what is different now.
 */
export function refuseIfStale(changes) {
  if (!changes.length) return;
  throw new Error(`This has changed since you opened it: ${changes.join("; ")}. Confirm again to go ahead.`);
}

/**
 * Opens a modal form that makes one write. While an earlier write is unsettled, it asks to settle that instead.
 * @param {Form} form
 */
export function openDialog(form) {
  if (settleFirst()) return;
  const write = newWrite(form.title);
  const closing = new AbortController();
  const dialog = showForm({
    ...form,
    submit: () => (write.request ? sendAgain(write) : recorded(write, () => form.submit(write.key, closing.signal))),
    isLocked: () => Boolean(write.request),
    advice() {
      if (write.request) return `It may have gone through. Press “${form.action}” again: it cannot happen twice.`;
      return unsettledWrite()?.key === write.key ? "It may have gone through. Check before you repeat it." : undefined;
    },
  });
  dialog.addEventListener("close", () => closing.abort(new Error("Cancelled, and nothing was changed.")));
}
