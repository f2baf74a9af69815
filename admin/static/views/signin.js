import { storeToken } from "/playground/static/token.js";
import { div, h } from "../lib/dom.js";
import { field, input } from "../ui/fields.js";
import { brand } from "../ui/shell.js";
import { notice } from "../ui/widgets.js";

/**
 * @param {() => void} signedIn
 * @param {string} [why] Why the last token did not do.
 */
export function signInView(signedIn, why) {
  document.title = "Sign in · Satchel";
  const token = input({ type: "password", required: true, autofocus: true });
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    storeToken(token.value.replace(/^.*#token=|^\s*Bearer\s/, ""));
    signedIn();
  }
  return h("main", { class: "centered" }, h("form", { class: "card sign-in stack", onsubmit },
    brand(),
    div("", h("h1", {}, "Sign in"), h("p", { class: "muted" }, "Open the link that the server printed when it started, or paste a token.")),
    why && notice("bad", why), field("Token", token), h("button", { class: "button primary" }, "Sign in"),
    h("small", {}, "It is kept only in this tab. To make one, run ", h("code", {}, "satchel token --role admin"))));
}
