import { parseJson } from "/playground/static/json.js";
import { div, fill, h, span } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { go, redraw } from "../lib/router.js";
import { forget, resend, unsettledEvents, unsettledWrite } from "../lib/unsettled.js";
import { showForm } from "./form.js";
import { button, json, notice } from "./widgets.js";

/** @import { Write } from "../lib/unsettled.js" */

/** @param {Write} write */
const described = ({ title, actor, at }) => `“${title}”, sent by ${actor} on ${moment(at)}, may have gone through.`;

/**
 * Settles a write by sending it again, and resolves to what was done, in words.
 * @param {Write} write
 */
export async function sendAgain(write) {
  const data = await resend(write);
  if (location.hash === write.page) redraw();
  if (data?.receipt?.unfinished) return `One step of “${write.title}” went through. Restore again to finish it`;
  return `“${write.title}” went through, once`;
}

/**
 * Asks the user to settle the write whose outcome is unknown.
 * @returns {boolean} Whether there is one. No other write may be made until there is not.
 */
export function settleFirst() {
  const write = unsettledWrite();
  if (!write) return false;
  const title = "Settle the last change first";
  const intro = [h("p", {}, described(write)), div("row", button("Open its page", () => go(write.page)))];
  if (!write.request) {
    showForm({
      title, action: "I have checked",
      body: [...intro, h("p", {}, "This kind of change cannot safely be sent again. Check whether it was made.")],
      async submit() {
        forget(write);
        return "Settled";
      },
    });
    return true;
  }
  const giveUp = button("Forget it", () => {
    forget(write);
    dialog.close();
  }, { kind: "danger" });
  const dialog = showForm({
    title, action: "Send again", submit: () => sendAgain(write),
    body: [
      ...intro,
      h("p", {}, "Send it again to make sure. It cannot happen twice."),
      h("details", {}, h("summary", {}, "What was sent"), json(parseJson(write.request).variables)),
      h("details", {}, h("summary", {}, "If it must not be sent again"),
        h("p", {}, "It may have been made, or may still arrive. Check that yourself before you repeat it."), giveUp),
    ],
  });
  return true;
}

/** Stands above every view for as long as a write is unsettled. */
export const unsettledBanner = div("unsettled");

function drawBanner() {
  const write = unsettledWrite();
  fill(unsettledBanner, write && notice("warn", span("grow", described(write)), button("Settle it", settleFirst)));
}
unsettledEvents.addEventListener("change", drawBanner);
drawBanner();
