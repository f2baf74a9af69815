import { query } from "../../lib/api.js";
import { div, fill, h, span } from "../../lib/dom.js";
import { compact, counted, number, summarized } from "../../lib/format.js";
import { pageCache } from "../../lib/pages.js";
import { remember } from "../../lib/router.js";
import { categorySelect, searchBox, select } from "../../ui/fields.js";
import { face, glyph } from "../../ui/prototype.js";
import { empty, failure, loading } from "../../ui/states.js";
import { virtualList } from "../../ui/virtual.js";
import { badge, card, iconButton } from "../../ui/widgets.js";
import { inspector } from "./inspector.js";

/** @typedef {{id: string, quantity: number, slot: string | null, rarity: string | null, ownAttributes?: Record<string, unknown>, prototype: import("../../ui/prototype.js").Face & {category?: string}}} Listed */

/** @type {[string, string][]} */
const orders = [["ARRIVAL ASC", "Oldest first"], ["ARRIVAL DESC", "Newest first"], ["NAME ASC", "Name"], ["CATEGORY ASC", "Category"],
  ["QUANTITY DESC", "Largest stack"], ["PRICE DESC", "Highest price"], ["EXPIRES_AT ASC", "Expiring soonest"]];

/** @param {Listed} item */
const itemGlyph = (item) => glyph({ ...item.prototype, rarity: item.rarity });

const layouts = {
  grid: {
    sizes: { rowHeight: 104, cellWidth: 98 }, cellClass: "slot", itemFields: "", prototypeFields: "",
    /** @param {Listed} item */
    content: (item) => [itemGlyph(item), span("name", item.prototype.name), item.quantity > 1 && span("stack-count", compact(item.quantity)), item.slot && span("worn", "E")],
  },
  table: {
    sizes: { rowHeight: 46 }, cellClass: "line", itemFields: "ownAttributes", prototypeFields: "category",
    /** @param {Listed} item */
    content: (item) => [
      span("named", itemGlyph(item), span("clip", item.prototype.name), item.slot && badge("Equipped")),
      span("muted clip wide", item.prototype.category), span("muted clip wide", summarized(item.ownAttributes ?? {})), span("end", number(item.quantity)),
    ],
  },
};

/**
 * The items as a grid of slots or a table, beside the chosen one's details.
 * @param {import("./player.js").Place} place
 * @param {import("../../lib/router.js").Route} route
 * @returns {import("./player.js").Pane}
 */
export function itemsPane(place, { params, signal }) {
  /** @type {keyof typeof layouts} */
  let layoutName = params.get("layout") === "table" ? "table" : "grid";
  let chosen = params.get("item");
  let stop = new AbortController();
  let listing = { refresh() {}, redraw() {} };
  const search = searchBox("Filter items", params.get("q"), rebuild, signal);
  const category = categorySelect(place.categories, params.get("category"), rebuild);
  const order = select(orders, params.get("order"), { "aria-label": "Sort", onchange: rebuild });
  const switches = /** @type {const} */ (["grid", "table"]).map((name) => Object.assign(iconButton(`Show as ${name}`, name, () => {
    layoutName = name;
    rebuild();
  }), { name }));
  const [body, tally] = [div("items"), h("footer", { class: "muted" })];
  const details = inspector(place, () => chosen, () => {
    choose(null);
    /** @type {HTMLElement | null} */ (body.querySelector(".virtual"))?.focus();
  });

  /** @param {string | null} id */
  function choose(id) {
    chosen = id;
    remember({ item: id });
    listing.redraw();
    details.reload();
  }

  function rebuild() {
    stop.abort();
    stop = new AbortController();
    remember({ q: search.value, category: category.value, order: order.selectedIndex ? order.value : null, layout: layoutName === "grid" ? null : layoutName });
    for (const each of switches) each.ariaPressed = String(each.name === layoutName);
    listing = list(AbortSignal.any([signal, stop.signal]));
  }

  /** @param {AbortSignal} signal */
  function list(signal) {
    const layout = layouts[layoutName];
    const [field, direction] = order.value.split(" ");
    const where = search.value || category.value ? { prototype: { search: search.value || null, category: category.value || null } } : null;
    let total = 0;
    const pages = pageCache(/** @returns {Promise<{totalCount: number, nodes: Listed[]}>} */ async (offset, first) => {
      const { inventory } = await query(`query ($playerId: ID!, $container: ID!, $offset: Int, $first: Int, $where: ItemFilter, $orderBy: [ItemOrder!]) {
        inventory(playerId: $playerId, container: $container) { items(offset: $offset, first: $first, where: $where, orderBy: $orderBy) {
          totalCount nodes { id quantity slot rarity: string(key: "rarity") ${layout.itemFields} prototype { ${face} ${layout.prototypeFields} } }
        } }
      }`, { ...place.ref, offset, first, where, orderBy: order.selectedIndex ? [{ field, direction }] : null }, signal);
      return inventory?.items ?? { totalCount: 0, nodes: [] };
    }, {
      loaded(count) {
        total = count;
        tally.textContent = counted(total, where ? "matching item" : "item");
        if (!total) fill(body, where ? empty("No item matches", "Try other words, or another category.") : empty("Nothing here", "What this player is given appears at once."));
        else if (!body.contains(view.element)) fill(body, layoutName === "table" && heading(), view.element);
        redraw();
      },
      failed: (error) => signal.aborted || fill(body, failure(error, rebuild)),
    });
    const view = virtualList({
      ...layout.sizes, label: "Items", signal, showing: pages.want,
      choose: (index) => choose(pages.at(index)?.id ?? null),
      cell(index) {
        const item = pages.at(index);
        if (!item) return div(`${layout.cellClass} pending`);
        const label = [`${number(item.quantity)} × ${item.prototype.name}`, item.rarity, item.slot && "equipped"].filter(Boolean).join(", ");
        return h("div", { class: layout.cellClass, title: label, "aria-label": label, "aria-selected": String(item.id === chosen), "data-rarity": item.rarity?.toLowerCase() }, layout.content(item));
      },
    });
    const redraw = () => view.update(total, where || layoutName === "table" ? 0 : place.freeSlots);
    if (!body.firstChild) fill(body, loading());
    return { refresh: pages.refresh, redraw };
  }

  rebuild();
  return {
    element: div("inventory", card([search, category, order, div("toggle", switches)], body, tally), details.element),
    reload() {
      listing.refresh();
      details.reload();
    },
  };
}

const heading = () => div("line heading", span("", "Item"), span("wide", "Category"), span("wide", "Own attributes"), span("end", "Quantity"));
