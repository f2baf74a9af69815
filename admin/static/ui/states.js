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

/**
 * Loads a first page, and offers a button for each further one.
 * @template T, Cursor
 * @param {(cursor?: Cursor) => Promise<{rows: T[], next?: Cursor | null | false}>} load
 * @param {(rows: T[]) => Child} draw
 * @param {Child} whenEmpty
 * @returns {Promise<Child>}
 */
export async function paged(load, draw, whenEmpty) {
  let { rows, next } = await load();
  if (!rows.length) return whenEmpty;
  const list = div("", draw(rows));
  const more = div("more", button("Show more", reported(async () => {
    if (!next) return;
    const page = await load(next);
    [rows, next] = [[...rows, ...page.rows], page.next];
    fill(list, draw(rows));
    more.hidden = !next;
  })));
  more.hidden = !next;
  return [list, more];
}

/** The selection that `pageOf` needs. */
export const pageInfo = "pageInfo { hasNextPage endCursor }";

/** @type {(connection: {nodes: any[], pageInfo: {hasNextPage: boolean, endCursor: string}}) => {rows: any[], next: string | false}} */
export const pageOf = ({ nodes, pageInfo }) => ({ rows: nodes, next: pageInfo.hasNextPage && pageInfo.endCursor });
