import { number } from "../../lib/format.js";
import { bar } from "../../ui/chart.js";
import { face, prototypeLink } from "../../ui/prototype.js";
import { empty } from "../../ui/states.js";
import { table } from "../../ui/widgets.js";

/** @typedef {{prototype: import("../../ui/prototype.js").Face, quantity: string, stacks: number, holders: number}} Total */
/** @typedef {{players: number, quantity: string, currencies: {currency: string, amount: string}[], prototypes: Total[]}} Census */

/** The selection that makes a Total. */
export const circulationFields = `prototype { ${face} } quantity stacks holders`;

/** @param {Total[]} totals Largest first. */
export const circulationTable = (totals) => !totals.length ? empty("Nobody holds anything") : table([
  ["Item", (total) => prototypeLink(total.prototype)],
  ["Quantity", (total) => bar(Number(total.quantity) / Number(totals[0].quantity), number(BigInt(total.quantity)))],
  ["Stacks", (total) => number(total.stacks), "end wide"],
  ["Holders", (total) => number(total.holders), "end wide"],
], totals);
