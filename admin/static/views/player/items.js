import { query } from "../../lib/api.js";
import { div, fill, h } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { pageCache } from "../../lib/pages.js";
import { remember } from "../../lib/router.js";
import { categorySelect, searchBox, select } from "../../ui/fields.js";
import { empty, failure, loading } from "../../ui/states.js";
import { virtualList } from "../../ui/virtual.js";
import { card, iconButton } from "../../ui/widgets.js";
import { itemCell, layouts } from "./cells.js";
import { inspector } from "./inspector.js";

/** @import { Listed } from "./cells.js" */

/** @type {[string, string][]} */
const orders = [["ARRIVAL ASC", "Oldest first"], ["ARRIVAL DESC", "Newest first"], ["NAME ASC", "Name"], ["CATEGORY ASC", "Category"],
  ["QUANTITY DESC", "Largest stack"], ["PRICE DESC", "Highest price"], ["EXPIRES_AT ASC", "Expiring soonest"]];

/** @type {keyof typeof layouts} It carries over to the next container or player whose address names none. */
let layoutName = "grid";

/**
 * The items as a grid of slots or a table, beside the chosen one's details.
 * @param {import("./player.js").Place} place
 * @param {import("../../lib/router.js").Route} route
 * @returns {import("./player.js").Pane}
 */
export function itemsPane(place, { params, signal }) {
  if (params.has("layout")) layoutName = params.get("layout") === "table" ? "table" : "grid";
  let chosen = params.get("item");
  const emptyAdvice = place.isFormer ? undefined : "What this player is given appears at once.";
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
  const details = inspector(place, () => chosen, closeDetails);
  for (const part of [body, details.element]) part.addEventListener("keydown", (event) => event.key === "Escape" && closeDetails());

  function closeDetails() {
    choose(null);
    /** @type {HTMLElement | null} */ (body.querySelector(".virtual"))?.focus();
  }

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
          totalCount nodes { ${layout.fields} }
        } }
      }`, { ...place.ref, offset, first, where, orderBy: order.selectedIndex ? [{ field, direction }] : null }, signal);
      return inventory?.items ?? { totalCount: 0, nodes: [] };
    }, {
      loaded(count) {
        total = count;
        tally.textContent = counted(total, where ? "matching item" : "item");
        if (!total && where) fill(body, empty("No item matches", "Try other words, or another category."));
        else if (!total) fill(body, empty("Nothing here", emptyAdvice));
        else if (!body.contains(view.element)) fill(body, layout.heading?.(), view.element);
        redraw();
      },
      failed: (error) => signal.aborted || fill(body, failure(error, rebuild)),
    });
    const view = virtualList({
      ...layout.sizes, label: "Items", signal, showing: pages.want,
      choose: (index) => choose(pages.at(index)?.id ?? null),
      newCell: () => itemCell(layout, pages.at, () => chosen),
    });
    const redraw = () => view.update(total, where || !layout.sizes.cellWidth ? 0 : place.freeSlots);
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
