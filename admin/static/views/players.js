import { query } from "../lib/api.js";
import { div, h, span } from "../lib/dom.js";
import { sameJson } from "../lib/edits.js";
import { moment, summarized } from "../lib/format.js";
import { address, go, remember } from "../lib/router.js";
import { may } from "../lib/session.js";
import { attributeEditor } from "../ui/attributes.js";
import { openDialog } from "../ui/dialog.js";
import { field, input, searchBox } from "../ui/fields.js";
import { pageInfo, pageOf, paged } from "../ui/paging.js";
import { glyph } from "../ui/prototype.js";
import { empty, region } from "../ui/states.js";
import { button, card, pageHeader, table } from "../ui/widgets.js";

function createPlayer() {
  const id = input({ required: true });
  const profile = attributeEditor("Profile");
  openDialog({
    title: "New player", action: "Create player",
    body: [field("Player id", id, "The id that your game uses. An existing player is opened unchanged."), profile.element],
    async submit() {
      const attributes = profile.value();
      const { player } = await query(`mutation ($id: ID!, $attributes: JSON) {
        player: createPlayer(id: $id, attributes: $attributes) { attributes }
      }`, { id: id.value, attributes });
      if (Object.keys(attributes).length && !sameJson(attributes, player.attributes)) {
        throw new Error("That player exists already, so this profile was not saved. Edit it on the player's page.");
      }
      go(address(["players", id.value]));
      return `${id.value} is ready`;
    },
  });
}

/** @param {import("../lib/router.js").Route} route */
export function playersView({ params, signal }) {
  const search = searchBox("Search by start of id", params.get("q"), () => {
    remember({ q: search.value });
    list.reload();
  }, signal);
  const list = region(() => {
    const prefix = search.value;
    return paged(
      async (after) => pageOf((await query(
        `query ($prefix: String, $after: String) { players(prefix: $prefix, after: $after, first: 25) { nodes { id createdAt attributes } ${pageInfo} } }`,
        { prefix, after }, signal)).players),
      (players) => table([
        ["Player", ({ id }) => h("a", { class: "named person", href: address(["players", id]) }, glyph({ name: id }), span("", id))],
        ["Profile", (player) => span("muted clip", summarized(player.attributes)), "wide"],
        ["Created", (player) => span("muted", moment(player.createdAt)), "end"],
      ], players),
      prefix ? empty("No player matches", `No id starts with “${prefix}”. Capitals matter.`) : empty("No players yet", "They appear here once your game creates them."));
  }, "");
  return div("stack",
    pageHeader({ title: "Players", about: "Find a player to see and change what they hold." },
      may("createPlayer") && button("New player", createPlayer, { icon: "plus", kind: "primary" })),
    card(search, list.element));
}
