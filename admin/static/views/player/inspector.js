import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { moment, number, shown } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { icon } from "../../ui/icons.js";
import { glyph } from "../../ui/prototype.js";
import { empty, region } from "../../ui/states.js";
import { badge, button, facts, iconButton, link, notice } from "../../ui/widgets.js";
import { editItem, moveItem, removeItem } from "./actions.js";

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {number} quantity
 * @property {string | null} slot
 * @property {string | null} sender
 * @property {string | null} expiresAt
 * @property {Record<string, unknown>} attributes
 * @property {Record<string, unknown>} ownAttributes
 * @property {import("../../ui/prototype.js").Face & {category: string | null, missing: boolean, attributes: Record<string, unknown>}} prototype
 */

/**
 * The chosen item's details and actions.
 * @param {import("./player.js").Place} place
 * @param {() => string | null} chosen
 * @param {() => void} close
 */
export function inspector(place, chosen, close) {
  const { element, reload } = region(async () => {
    const itemId = chosen();
    if (!itemId) return div("unchosen", empty("No item chosen", "Click one, or use the arrow keys and Enter."));
    const { inventory } = await query(`query ($playerId: ID!, $container: ID!, $itemId: ID!) {
      inventory(playerId: $playerId, container: $container) { item(id: $itemId) {
        id quantity slot sender expiresAt attributes ownAttributes prototype { id name icon: string(key: "icon") category missing attributes }
      } }
    }`, { ...place.ref, itemId }, place.signal);
    return details(place, itemId, inventory?.item, close);
  }, "card inspector");
  Object.assign(element, { role: "region", ariaLabel: "Item details" });
  return { element, reload };
}

/** @type {(place: import("./player.js").Place, itemId: string, item: Item | null, close: () => void) => HTMLDivElement} */
function details(place, itemId, item, close) {
  const trail = h("a", { class: "button", href: address(["players", place.ref.playerId, "trail", itemId], { container: place.ref.container }) }, icon("clock"), "Trail");
  const closer = iconButton("Close details", "close", close);
  if (!item) return div("stack", div("row spread", h("h2", {}, "No longer here"), closer), span("muted", "It was removed, used or moved."), trail);
  const { prototype } = item;
  return div("stack",
    div("named large", glyph({ ...prototype, rarity: shown(item.attributes.rarity) }),
      div("grow", h("h2", {}, prototype.name), link(address(["catalog", "prototypes", prototype.id]), prototype.id)), closer),
    prototype.missing && notice("warn", "Its prototype has left the catalog."),
    facts([
      ["Quantity", number(item.quantity)], ["Category", prototype.category],
      ["Equipped", item.slot && place.names.slot(item.slot)],
      ["Sent by", item.sender], ["Expires", item.expiresAt && moment(item.expiresAt)],
      ...Object.entries(item.attributes).map(([key, value]) =>
        /** @type {[string, Node]} */ ([key, span("", Object.hasOwn(item.ownAttributes, key) && badge("own"), " ", shown(value))])),
      ["Id", h("code", {}, item.id)],
    ]),
    div("actions", may("changeInventory") ? [
      button("Edit", () => editItem(place, item), { icon: "edit" }),
      button("Move", () => moveItem(place, item), { icon: "move" }),
      trail,
      button("Remove", () => removeItem(place, item), { icon: "trash", kind: "danger" }),
    ] : trail));
}
