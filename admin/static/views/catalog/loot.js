import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { counted, number, percent, summarized } from "../../lib/format.js";
import { bar } from "../../ui/chart.js";
import { byOffset, paged } from "../../ui/paging.js";
import { face, prototypeLink } from "../../ui/prototype.js";
import { empty, region } from "../../ui/states.js";
import { badge, card, table } from "../../ui/widgets.js";
import { coin, goodsFields, goodsList } from "./goods.js";

/** @import { Catalog, CatalogPane } from "./catalog.js" */

/** @param {Record<string, unknown>} attributes Fixed values, and [low, high] ranges. */
const withRanges = (attributes) => Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, Array.isArray(value) ? value.join("–") : value]));

/** @type {(bundle: any, catalog: Catalog) => HTMLElement} */
function bundleCard({ prototype, key, contents, table: loot }, catalog) {
  const always = goodsList(contents, catalog);
  const terms = loot && [counted(loot.rolls, "roll"), loot.pity && `a rare drop at least once in ${number(loot.pity)}`].filter(Boolean).join(" · ");
  return card([h("h2", { class: "grow" }, prototypeLink(prototype)), key && badge(`Needs ${key.name}`), terms && span("muted", terms)],
    always.length > 0 && div("padded goods", span("label", "Always"), always),
    loot && table([
      ["Drop", (odds) => div("row", odds.prototype ? prototypeLink(odds.prototype) : coin(catalog.currencyName(odds.currency)), odds.rare && badge("Rare", "warn"))],
      ["Chance", (odds) => bar(odds.chance, percent(odds.chance))],
      ["Attributes", (odds) => span("muted clip", summarized(withRanges(odds.attributes))), "wide"],
      ["Quantity", (odds) => [...new Set([odds.minQuantity, odds.maxQuantity])].map(number).join("–"), "end wide"],
      ["Average", (odds) => number(odds.expected), "end wide"],
    ], /** @type {any[]} */ (loot.odds).toSorted((a, b) => b.chance - a.chance)));
}

/** @type {CatalogPane} */
export const lootPane = (catalog, { signal }) => region(() => paged(
  byOffset(5, async (page) => (await query(`query ($first: Int, $offset: Int) { bundles(first: $first, offset: $offset) {
    prototype { ${face} } key { name } contents ${goodsFields}
    table { rolls pity odds { prototype { ${face} } currency chance expected minQuantity maxQuantity rare attributes } }
  } }`, page, signal)).bundles),
  (bundles) => div("stack", bundles.map((bundle) => bundleCard(bundle, catalog))),
  card("", empty("Nothing can be opened", "Declare bundles and loot tables in the catalog's settings.")))).element;
