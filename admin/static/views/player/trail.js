import { query } from "../../lib/api.js";
import { h, span } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { empty, region } from "../../ui/states.js";
import { card, link } from "../../ui/widgets.js";
import { entry } from "./entry.js";
import { changeFields } from "./words.js";

/** @import { Route } from "../../lib/router.js" */
/** @import { Pane, Place } from "./player.js" */
/** @import { Change } from "./words.js" */

const trailLength = 50;

/** @type {(place: Place, route: Route) => Pane} */
export function trailPane(place, { parts: [, , , itemId = ""] }) {
  return region(async () => {
    /** @type {{itemTrail: Change[]}} */
    const { itemTrail } = await query(`query ($playerId: ID!, $container: ID!, $itemId: ID!) {
      itemTrail(playerId: $playerId, container: $container, itemId: $itemId, first: ${trailLength}) { ${changeFields} }
    }`, { ...place.ref, itemId }, place.signal);
    if (!itemTrail.length) return card("", empty("No trail", "No change that touched this item is kept."));
    const name = itemTrail[0].items.find((item) => item.itemId === itemId)?.prototype.name ?? itemId;
    return card([h("h2", { class: "grow" }, `Trail of ${name}`), span("muted", `${itemTrail.length === trailLength ? "The newest " : ""}${counted(itemTrail.length, "change")}`)],
      h("ol", { class: "timeline" }, itemTrail.map((change) => entry(place, change,
        link(address(["players", change.playerId, "history"], { container: change.container }), `${change.playerId} / ${change.container}`)))));
  });
}
