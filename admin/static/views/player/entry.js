import { div, h, span } from "../../lib/dom.js";
import { moment } from "../../lib/format.js";
import { icon } from "../../ui/icons.js";
import { effects } from "./effects.js";
import { isUndo } from "./undone.js";
import { gain, sentence, stackOf } from "./words.js";

/** @import { Place } from "./player.js" */
/** @import { Change } from "./words.js" */

/** @param {Change} change */
function marker(change) {
  const { items, balances } = change;
  const directions = new Set([...items.map(gain), ...balances.map(({ before, after }) => after - before)].map(Math.sign));
  if (isUndo(change)) return span("marker warn", icon("undo"));
  if (directions.has(1) && directions.has(-1)) return span("marker", icon("move"));
  if (directions.has(1)) return span("marker good", icon("plus"));
  return directions.has(-1) ? span("marker bad", icon("minus")) : span("marker", icon("edit"));
}

/**
 * One change in a timeline.
 * @type {(place: Place, change: Change, ...controls: import("../../lib/dom.js").Child[]) => HTMLElement}
 */
export function entry(place, change, ...controls) {
  const shop = change.operations.find(({ name }) => name === "buyItem" || name === "sellItem")?.subject;
  const notes = [
    moment(change.at), change.actor === change.actorRole ? change.actor : `${change.actor} (${change.actorRole})`,
    shop && place.names.shop(shop), `version ${change.version}`,
    ...change.expired.map((item) => `${stackOf(item.quantity, item.prototype.name)} had expired`),
  ];
  return h("li", {}, marker(change),
    div("grow", h("h3", {}, sentence(change, place.names)), change.reason && h("q", {}, change.reason),
      div("muted small-text", notes.filter(Boolean).join(" · ")), effects(change, change, place.names, 6)),
    div("row", ...controls));
}
