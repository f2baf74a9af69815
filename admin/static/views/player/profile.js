import { query } from "../../lib/api.js";
import { h, span } from "../../lib/dom.js";
import { download } from "../../lib/files.js";
import { moment, summarized } from "../../lib/format.js";
import { address, go, redraw } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { attributeEditor } from "../../ui/attributes.js";
import { openDialog, refuseIfStale } from "../../ui/dialog.js";
import { field, input } from "../../ui/fields.js";
import { reported } from "../../ui/states.js";
import { attributeFacts, button } from "../../ui/widgets.js";

/** @typedef {{id: string, createdAt: string, attributes: Record<string, unknown>}} Player */

/**
 * Fetches the player as they are now. One who was erased and created again is not the one on screen.
 * @type {(player: Player, signal: AbortSignal) => Promise<Player>}
 */
async function current({ id, createdAt }, signal) {
  const { player } = await query("query ($id: ID!) { player(id: $id) { id createdAt attributes } }", { id }, signal);
  if (player?.createdAt !== createdAt) throw new Error("This player was erased after the page was opened. Reload it.");
  return player;
}

/** @param {Player} player */
function edit(player) {
  const { id, attributes } = player;
  const editor = attributeEditor("Attributes", attributes);
  openDialog({
    title: "Edit profile", action: "Save", body: [editor.element],
    async submit(_key, closed) {
      refuseIfStale(editor.unseenChanges((await current(player, closed)).attributes));
      await query("mutation ($id: ID!, $input: UpdatePlayerInput!) { updatePlayer(id: $id, input: $input) { id } }", { id, input: editor.edits() });
      redraw();
      return "Saved the profile";
    },
  });
}

/** @param {Player} player */
async function exportData({ id }) {
  const { exportPlayer } = await query("query ($id: ID!) { exportPlayer(id: $id) }", { id });
  download(`${id}.json`, "application/json", JSON.stringify(exportPlayer, null, 2));
}

/** @param {Player} player */
function erase(player) {
  const { id, createdAt } = player;
  const typed = input({ required: true });
  openDialog({
    title: `Erase ${id}?`, action: "Erase for good", danger: true,
    body: [h("p", {}, "This destroys the player's profile, inventories, history and trades. It cannot be undone."), field("Type the player's id to confirm", typed)],
    async submit(key, closed) {
      if (typed.value !== id) throw new Error("That is not this player's id.");
      await current(player, closed);
      await query(`mutation ($id: ID!, $key: String, $createdAt: Time) {
        erasePlayer(id: $id, idempotencyKey: $key, ifCreatedAt: $createdAt)
      }`, { id, key, createdAt });
      go(address(["players"]));
      return `Erased ${id}`;
    },
  });
}

/**
 * One line, which opens to show a profile that is too long for it.
 * @param {Player} player
 */
export function profileSummary({ attributes, createdAt }) {
  const [profile, created] = [summarized(attributes), `created ${moment(createdAt)}`];
  return profile ? h("details", { class: "profile" }, h("summary", { class: "clip" }, `${profile} · ${created}`), attributeFacts(attributes)) : span("", created);
}

/** @param {Player} player */
export const profileActions = (player) => [
  may("editProfile") && button("Profile", () => edit(player), { icon: "edit" }),
  button("Export", reported(() => exportData(player)), { icon: "download" }),
  may("erasePlayer") && button("Erase", () => erase(player), { icon: "trash", kind: "danger" }),
];
