import { div, fill } from "../lib/dom.js";
import { reported } from "./states.js";
import { button } from "./widgets.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * @template T, Cursor
 * @typedef {{rows: T[], next: Cursor | false}} Page
 */

/** The selection that `pageOf` needs. */
export const pageInfo = "pageInfo { hasNextPage endCursor }";

/** @type {(connection: {nodes: any[], pageInfo: {hasNextPage: boolean, endCursor: string}}) => Page<any, string>} */
export const pageOf = ({ nodes, pageInfo }) => ({ rows: nodes, next: pageInfo.hasNextPage && pageInfo.endCursor });

/**
 * Pages a list that takes `first` and `offset`.
 * @type {(first: number, load: (page: {first: number, offset: number}) => Promise<any[]>) => (offset?: number) => Promise<Page<any, number>>}
 */
export const byOffset = (first, load) => async (offset = 0) => {
  const rows = await load({ first, offset });
  return { rows, next: rows.length === first && offset + first };
};

/** @type {<T, Cursor>(load: (cursor?: Cursor) => Promise<Page<T, Cursor>>) => Promise<T[]>} */
export async function everyPage(load) {
  const pages = [await load()];
  for (let { next } = pages[0]; next; next = pages[pages.length - 1].next) pages.push(await load(next));
  return pages.flatMap(({ rows }) => rows);
}

/**
 * Offers each further page, and hides after the last.
 * @type {<T, Cursor>(next: Cursor | false, load: (cursor: Cursor) => Promise<Page<T, Cursor>>, add: (rows: T[]) => void) => HTMLElement}
 */
export function moreButton(next, load, add) {
  const more = div("more", button("Show more", reported(async () => {
    if (!next) return;
    const page = await load(next);
    next = page.next;
    add(page.rows);
    more.hidden = !next;
  })));
  more.hidden = !next;
  return more;
}

/**
 * Draws a first page, and all pages again whenever one more is asked for.
 * @template T, Cursor
 * @param {(cursor?: Cursor) => Promise<Page<T, Cursor>>} load
 * @param {(rows: T[]) => Child} draw
 * @param {Child} whenEmpty
 * @returns {Promise<Child>}
 */
export async function paged(load, draw, whenEmpty) {
  const { rows, next } = await load();
  if (!rows.length) return whenEmpty;
  const list = div("", draw(rows));
  return [list, moreButton(next, load, (further) => {
    rows.push(...further);
    fill(list, draw(rows));
  })];
}
