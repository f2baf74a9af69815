import { query } from "../../lib/api.js";
import { span } from "../../lib/dom.js";
import { counted, number } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { byOffset, paged } from "../../ui/paging.js";
import { face, prototypeLink } from "../../ui/prototype.js";
import { empty, region } from "../../ui/states.js";
import { card, table, tabs } from "../../ui/widgets.js";

/** @type {import("./catalog.js").CatalogPane} */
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
      ["Limit", (offer) => offer.limit !== null && `${number(offer.limit)} ${offer.per ? `a ${offer.per}` : "per player"}`],
      ["Buys back for", (offer) => (offer.buyBackPrice === null ? "–" : number(offer.buyBackPrice)), "end wide"], ["Price", (offer) => number(offer.price), "end"],
    ], rows), empty("Nothing is on sale")), "");
  return card([
    tabs("Shops", shops.map((each) => ({ label: each.name, href: address(["catalog", "shops", each.id]), current: each === shop })), "segments"),
    span("muted aside", `${counted(shop.offerCount, "offer")}, in ${catalog.currencyName(shop.currency)}`),
  ], offers.element);
}).element;
