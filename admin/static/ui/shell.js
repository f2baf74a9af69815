import { div, h, span } from "../lib/dom.js";
import { capitalized } from "../lib/format.js";
import { address } from "../lib/router.js";
import { viewer } from "../lib/session.js";
import { icon } from "./icons.js";
import { unsettledBanner } from "./settle.js";
import { iconButton } from "./widgets.js";

const themeKey = "satchel.theme";
const page = document.documentElement;
page.dataset.theme = localStorage.getItem(themeKey) ?? "";

function switchTheme() {
  page.dataset.theme = getComputedStyle(page).colorScheme === "dark" ? "light" : "dark";
  localStorage.setItem(themeKey, page.dataset.theme);
}

export const brand = () => div("brand", h("img", { src: "/static/logo.svg", alt: "" }), "Satchel");

/**
 * The frame around every signed-in view.
 * @param {() => void} signOut
 */
export function shell(signOut) {
  const sections = /** @type {const} */ (["overview", "players", "catalog", "jobs", "console"]);
  const links = sections.map((name) => h("a", { href: address([name]) }, icon(name), capitalized(name)));
  const roles = `${capitalized(viewer.roles.join(" and "))} role`;
  const main = h("main", { tabindex: -1 });
  const element = div("shell",
    h("aside", { class: "sidebar" }, brand(), h("nav", { "aria-label": "Sections" }, links),
      div("account", div("grow", h("strong", { class: "clip" }, viewer.id), span("muted", roles)),
        iconButton("Switch theme", "theme", switchTheme), iconButton("Sign out", "leave", signOut))),
    main, h("div", { class: "toasts", role: "status" }));
  return {
    element,
    /** @type {(section: string, view: Node) => void} */
    show(section, view) {
      links.forEach((anchor, i) => (anchor.ariaCurrent = sections[i] === section ? "page" : null));
      main.replaceChildren(unsettledBanner, view);
      main.focus({ preventScroll: true });
      scrollTo(0, 0);
    },
  };
}
