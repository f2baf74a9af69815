import { query } from "../../lib/api.js";
import { h, span } from "../../lib/dom.js";
import { download } from "../../lib/files.js";
import { moment, summarized } from "../../lib/format.js";
import { address, go, redraw } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { attributeEditor } from "../../ui/attributes.js";
import { openDialog } from "../../ui/dialog.js";
import { field, input } from "../../ui/fields.js";
import { reported } from "../../ui/states.js";
import { attributeFacts, button } from "../../ui/widgets.js";

/** @typedef {{id: string, createdAt: string, attributes: Record<string, unknown>}} Player */

/** @param {Player} player */
function edit({ id, attributes }) {
  const editor = attributeEditor("Attributes", attributes);
  openDialog({
    title: "Edit profile", action: "Save", body: [editor.element],
    async submit() {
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
function erase({ id }) {
  const typed = input({ required: true });
  openDialog({
    title: `Erase ${id}?`, action: "Erase for good", danger: true,
    body: [h("p", {}, "This destroys the player's profile, inventories, history and trades. It cannot be undone."), field("Type the player's id to confirm", typed)],
    async submit() {
      if (typed.value !== id) throw new Error("That is not this player's id.");
      await query("mutation ($id: ID!) { erasePlayer(id: $id) }", { id });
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
