import { query } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { field, input } from "../../ui/fields.js";
import { preview } from "../../ui/preview.js";
import { changeDialog } from "./actions.js";
import { effects } from "./effects.js";
import { effectFields, sentence } from "./words.js";

/** @import { Place } from "./player.js" */

/** @type {(fields: string) => string} */
const revertMutation = (fields) => `mutation ($playerId: ID!, $container: ID!, $version: SafeInt!, $options: WriteOptions) {
  receipt: revertChange(playerId: $playerId, container: $container, version: $version, options: $options) { ${fields} }
}`;

/** @type {(fields: string) => string} */
const restoreMutation = (fields) => `mutation ($playerId: ID!, $container: ID!, $version: SafeInt, $time: Time, $options: WriteOptions) {
  receipt: restore(playerId: $playerId, container: $container, version: $version, time: $time, options: $options) { ${fields} }
}`;

/** @type {(change: import("./words.js").Effects, ref: Place["ref"], place: Place) => HTMLElement} */
const outcome = (change, ref, { names }) =>
  change.items.length || change.balances.length ? effects(change, ref, names, 30) : h("small", {}, "No item or balance here.");

/**
 * Opens a dialog that shows what an undo would change in each inventory.
 * @param {Place} place
 * @param {{title: string, action: string, intro: Node, done: string}} words
 * @param {(fields: string) => string} mutation
 * @param {() => object | null} target Null until the user has chosen one.
 * @returns {() => void} Previews again.
 */
function previewed(place, { title, action, intro, done }, mutation, target) {
  const dryRun = preview("inventory", async () => {
    const goal = target();
    if (!goal) return { content: h("small", {}, "Choose a time to see what would change.") };
    const variables = { ...place.ref, ...goal };
    const fields = `version ${effectFields} linkedChanges { playerId container ${effectFields} }`;
    const { receipt } = await query(mutation(fields), { ...variables, options: { dryRun: true, reason: "Preview" } });
    /** @type {(import("./words.js").Effects & Place["ref"])[]} */
    const others = receipt.linkedChanges;
    return {
      plan: { variables, ifVersion: receipt.version - 1 },
      content: [h("strong", {}, "What will change"), outcome(receipt, place.ref, place),
        ...others.flatMap((other) => [h("strong", {}, `Also in ${other.playerId}'s ${other.container}`), outcome(other, other, place)])],
    };
  });
  changeDialog(place, { title, action, danger: true, body: [intro, dryRun.element] }, async (options) => {
    await dryRun.confirm(({ variables, ifVersion }) => query(mutation("version"), { ...variables, options: { ...options, ifVersion } }));
    return done;
  });
  return dryRun.reload;
}

/** @type {(place: Place, change: import("./words.js").Change) => void} */
export function undo(place, change) {
  const { version } = change;
  previewed(place, { title: "Undo this change?", action: "Undo", intro: h("p", {}, sentence(change, place.names)), done: `Undid change ${version}` },
    revertMutation, () => ({ version }));
}

/** @type {(place: Place, version: number) => void} */
export function restore(place, version) {
  const intro = h("p", {}, "Every later change is undone, as one new change in the history.");
  previewed(place, { title: `Restore to version ${version}?`, action: "Restore", intro, done: `Restored to version ${version}` },
    restoreMutation, () => ({ version }));
}

/** @param {Place} place */
export function restoreToTime(place) {
  const time = input({ type: "datetime-local", required: true, max: "9999-12-31T23:59", onchange: () => again() });
  const intro = field("Time", time, "In your own time zone. Every later change is undone.");
  const again = previewed(place, { title: "Restore to a time", action: "Restore", intro, done: "Restored" },
    restoreMutation, () => (time.value ? { time: new Date(time.value) } : null));
}
