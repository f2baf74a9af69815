import { h } from "../../lib/dom.js";
import { number, signed } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { button, link } from "../../ui/widgets.js";
import { alterations, gain } from "./words.js";

/** @type {(amount: number, content: Node | string) => HTMLElement} */
const chip = (amount, content) => h("li", { class: `badge ${amount > 0 ? "good" : amount < 0 ? "bad" : ""}` }, content);

/**
 * Lists what a change did, or would do, to each balance and item. Items link to their trails.
 * @param {import("./words.js").Effects} change
 * @param {{playerId: string, container: string}} ref
 * @param {import("./words.js").Names} names
 * @param {number} most How many are shown until the rest are asked for.
 */
export function effects({ items, balances }, { playerId, container }, names, most) {
  const chips = [
    ...balances.map(({ currency, before, after }) => chip(after - before, `${names.currency(currency)} ${number(before)} → ${number(after)}`)),
    ...items.map((item) => {
      const altered = alterations(item, names).join(", ");
      const text = `${gain(item) ? `${signed(gain(item))} ` : ""}${item.prototype.name}${altered && `: ${altered}`}`;
      return chip(gain(item), link(address(["players", playerId, "trail", item.itemId], { container }), text));
    }),
  ];
  /** @type {HTMLElement} */
  const rest = h("li", {}, button(`${number(chips.length - most)} more`, () => rest.replaceWith(...chips.slice(most)), { kind: "quiet small" }));
  return h("ul", { class: "effects" }, chips.slice(0, most), chips.length > most && rest);
}
