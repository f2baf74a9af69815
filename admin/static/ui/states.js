import { div, fill, h, span } from "../lib/dom.js";
import { capitalized } from "../lib/format.js";
import { icon } from "./icons.js";
import { button, toast } from "./widgets.js";

/** @import { Child } from "../lib/dom.js" */

/** @param {unknown} error */
export const messageOf = (error) => capitalized(error instanceof Error ? error.message : String(error));

export const loading = () => h("div", { class: "state loading", role: "status" }, span("spinner"), "Loading…");

/** @type {(title: string, advice?: string, ...actions: Child[]) => HTMLElement} */
export const empty = (title, advice, ...actions) => div("state", icon("tray"), h("strong", {}, title), advice && h("p", {}, advice), ...actions);

/** @type {(error: unknown, retry: () => unknown) => HTMLElement} */
export const failure = (error, retry) =>
  h("div", { class: "state failed", role: "alert" }, icon("alert"), h("strong", {}, "This could not be loaded"), h("p", {}, messageOf(error)), button("Try again", retry));

/**
 * Runs an action that has no dialog, and reports its failure. A press while it runs is ignored.
 * @type {(action: () => Promise<unknown>) => () => Promise<void>}
 */
export function reported(action) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    await action().catch((error) => toast(messageOf(error)));
    busy = false;
  };
}

/**
 * A region that shows what `draw` resolves to, or its failure. On a reload the old content stays
 * until the new is ready, and an answer never replaces a newer one.
 * @param {() => Promise<Child>} draw
 * @param {string} [classes]
 */
export function region(draw, classes = "stack") {
  const element = div(classes, loading());
  let started = 0;
  let drawn = 0;
  async function reload() {
    const turn = ++started;
    element.ariaBusy = "true";
    const content = await draw().catch((error) => failure(error, reload));
    if (turn < drawn) return;
    drawn = turn;
    fill(element, content);
    element.ariaBusy = String(turn < started);
  }
  reload();
  return { element, reload };
}
