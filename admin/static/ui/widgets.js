import { div, h, span } from "../lib/dom.js";
import { capitalized, shown } from "../lib/format.js";
import { address } from "../lib/router.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */

/** @type {(label: string, onclick: () => unknown, look?: {icon?: IconName, kind?: string}) => HTMLButtonElement} */
export const button = (label, onclick, look = {}) =>
  h("button", { type: "button", class: `button ${look.kind ?? ""}`, onclick: () => onclick() }, look.icon && icon(look.icon), label);

/** @type {(label: string, name: IconName, onclick: () => unknown) => HTMLButtonElement} */
export const iconButton = (label, name, onclick) =>
  h("button", { type: "button", class: "button quiet square", "aria-label": label, title: label, onclick: () => onclick() }, icon(name));

/** @type {(href: string, ...children: Child[]) => HTMLAnchorElement} */
export const link = (href, ...children) => h("a", { href }, ...children);

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => span(`badge ${tone}`, text);

/** @type {(tone: "bad" | "warn", ...children: Child[]) => HTMLElement} */
export const notice = (tone, ...children) => h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "note" }, icon("alert"), div("", ...children));

/**
 * The top of a view. It names the browser's tab too.
 * @param {{title: string, about?: Child, section?: string}} heading `section` is linked to above the title.
 * @param {...Child} actions
 */
export function pageHeader({ title, about, section }, ...actions) {
  document.title = `${title} · Satchel`;
  return h("header", { class: "page-header" },
    div("grow", section && div("crumb", link(address([section]), capitalized(section)), " /"), h("h1", {}, title), about && div("muted", about)),
    div("row", ...actions));
}

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) =>
  h("section", { class: "card" }, title && h("header", {}, typeof title === "string" ? h("h2", {}, title) : title), ...children);

/** @type {(label: string, value: Child, ...more: Child[]) => HTMLElement} */
export const stat = (label, value, ...more) =>
  h("div", { class: "card stat", role: "group", "aria-label": label }, span("label", label), h("strong", {}, value), ...more);

/** @type {(label: string, links: {label: Child, href: string, current: boolean}[], look?: string) => HTMLElement} */
export const tabs = (label, links, look = "tabs") =>
  h("nav", { class: look, "aria-label": label }, links.map((tab) => h("a", { href: tab.href, "aria-current": tab.current && "page" }, tab.label)));

/** @type {(entries: [string, Child][]) => HTMLElement} */
export const facts = (entries) =>
  h("dl", { class: "facts" }, entries.filter(([, value]) => value || value === 0).map(([name, value]) => div("", h("dt", {}, name), h("dd", {}, value))));

/** @param {Record<string, unknown>} attributes */
export const attributeFacts = (attributes) => facts(Object.entries(attributes).map(([key, value]) => [key, shown(value) || '""']));

/** @type {(value: number, max: number, label: string) => HTMLElement} */
export const meter = (value, max, label) => h("progress", { value, max: max || 1, "aria-label": label });

/**
 * @template T
 * @typedef {[heading: string, cell: (row: T) => Child, classes?: string]} Column `end` aligns right; `wide` hides on a phone.
 */

/** @type {<T>(columns: Column<T>[], rows: T[]) => HTMLElement} */
export const table = (columns, rows) =>
  div("table-frame", h("table", {},
    h("thead", {}, h("tr", {}, columns.map(([heading, , classes]) => h("th", { scope: "col", class: classes }, heading)))),
    h("tbody", {}, rows.map((row) => h("tr", {}, columns.map(([, cell, classes]) => h("td", { class: classes }, cell(row))))))));

/** @param {unknown} value */
export const json = (value) => h("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));

/** @type {(message: string) => void} */
export function toast(message) {
  const note = div("toast", message);
  document.querySelector(".toasts")?.append(note);
  setTimeout(() => note.remove(), 5000);
}
