import { span } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { face, glyph, prototypeLink } from "../../ui/prototype.js";
import { badge } from "../../ui/widgets.js";

/** @import { Catalog } from "./catalog.js" */
/** @import { Face } from "../../ui/prototype.js" */
/** @typedef {{items: {prototype: Face, quantity: number}[], tags: {tag: string, quantity: number}[], currencies: {currency: string, amount: number}[]}} Goods */

/** The selection that makes Goods. */
export const goodsFields = `{ items { quantity prototype { ${face} } } tags { tag quantity } currencies { currency amount } }`;

/** @param {string} name */
export const coin = (name) => span("named coin", glyph({ name, rarity: "legendary" }), name);

/** @type {(goods: Goods, catalog: Catalog) => HTMLElement[]} */
export const goodsList = ({ items, tags, currencies }, { currencyName }) => [
  ...items.map(({ prototype, quantity }) => span("row", prototypeLink(prototype), span("muted", `× ${number(quantity)}`))),
  ...tags.map(({ tag, quantity }) => badge(`${number(quantity)} × any ${tag}`)),
  ...currencies.map(({ currency, amount }) => span("row", coin(currencyName(currency)), span("muted", `× ${number(amount)}`))),
];
