import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { counted, number, percent, summarized } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { bar } from "../../ui/chart.js";
import { face, glyph, prototypeLink } from "../../ui/prototype.js";
import { empty, paged, region } from "../../ui/states.js";
import { badge, card, table, tabs } from "../../ui/widgets.js";

/** @import { Catalog, CatalogPane } from "./catalog.js" */
/** @import { Face } from "../../ui/prototype.js" */
/** @typedef {{items: {prototype: Face, quantity: number}[], tags: {tag: string, quantity: number}[], currencies: {currency: string, amount: number}[]}} Goods */

const goodsFields = `{ items { quantity prototype { ${face} } } tags { tag quantity } currencies { currency amount } }`;

/** @param {string} name */
const coin = (name) => span("named coin", glyph({ id: name, name, rarity: "legendary" }), name);

/** @param {Record<string, unknown>} attributes Fixed values, and [low, high] ranges. */
const withRanges = (attributes) => Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, Array.isArray(value) ? value.join("–") : value]));

/** @type {(goods: Goods, catalog: Catalog) => HTMLElement[]} */
const goodsList = ({ items, tags, currencies }, { currencyName }) => [
  ...items.map(({ prototype, quantity }) => span("row", prototypeLink(prototype), span("muted", `× ${number(quantity)}`))),
  ...tags.map(({ tag, quantity }) => badge(`${number(quantity)} × any ${tag}`)),
  ...currencies.map(({ currency, amount }) => span("row", coin(currencyName(currency)), span("muted", `× ${number(amount)}`))),
];

/**
 * Pages a list that takes `first` and `offset`.
 * @type {(first: number, load: (page: {first: number, offset: number}) => Promise<any[]>) => (offset?: number) => Promise<{rows: any[], next: number | false}>}
 */
const byOffset = (first, load) => async (offset = 0) => {
  const rows = await load({ first, offset });
  return { rows, next: rows.length === first && offset + first };
};

/** @type {CatalogPane} */
export const shopsPane = (catalog, { parts: [, , id], signal }) => region(async () => {
  /** @type {{shops: {id: string, name: string, currency: string, offerCount: number}[]}} */
  const { shops } = await query("{ shops(first: 1000) { id name currency offerCount } }", {}, signal);
  const shop = id ? shops.find((each) => each.id === id) : shops[0];
  if (!shop) return card("", id ? empty("There is no such shop") : empty("No shops", "Declare them under shops in the catalog's settings."));
  const offers = region(() => paged(
    byOffset(50, async (page) => (await query(`query ($id: ID!, $first: Int, $offset: Int) {
      shop(id: $id) { offers(first: $first, offset: $offset) { prototype { ${face} } price buyBackPrice limit per } }
    }`, { id: shop.id, ...page }, signal)).shop.offers),
    (rows) => table([
      ["Item", (offer) => prototypeLink(offer.prototype)],
      ["Limit", (offer) => offer.limit !== null && `${number(offer.limit)} a ${offer.per ?? "player"}`],
      ["Buys back for", (offer) => (offer.buyBackPrice === null ? "–" : number(offer.buyBackPrice)), "end wide"], ["Price", (offer) => number(offer.price), "end"],
    ], rows), empty("Nothing is on sale")), "");
  return card([
    tabs("Shops", shops.map((each) => ({ label: each.name, href: address(["catalog", "shops", each.id]), current: each === shop })), "segments"),
    span("muted grow end", `${counted(shop.offerCount, "offer")}, in ${catalog.currencyName(shop.currency)}`),
  ], offers.element);
}).element;

/** @type {CatalogPane} */
export const recipesPane = (catalog, { signal }) => region(() => paged(
  byOffset(20, async (page) => (await query(
    `query ($first: Int, $offset: Int) { recipes(first: $first, offset: $offset) { name consumes ${goodsFields} produces ${goodsFields} } }`, page, signal)).recipes),
  (recipes) => div("tiles", recipes.map((recipe) => card(recipe.name, div("padded stack tight",
    span("label", "Uses"), div("goods", goodsList(recipe.consumes, catalog)), span("label", "Makes"), div("goods", goodsList(recipe.produces, catalog)))))),
  card("", empty("No recipes", "Declare them under recipes in the catalog's settings.")))).element;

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
