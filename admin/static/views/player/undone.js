import { query } from "../../lib/api.js";

/** @import { Change, ChangeLink } from "./words.js" */

/**
 * @typedef {object} Undo A revert or a restore, as the inventory on screen took part in it.
 * @property {number} version Of its change to the inventory on screen.
 * @property {ChangeLink} origin Its change to the inventory that it was asked of, whose versions `subject` counts.
 * @property {string} name
 * @property {number} subject
 */

/** @param {{name: string}} operation */
const isUndoing = ({ name }) => ["revertChange", "restore", "restoreStep"].includes(name);

/** @param {Change} change */
export const isUndo = ({ operations }) => operations.some(isUndoing);

/** @type {(link: ChangeLink, signal: AbortSignal) => Promise<Change["operations"]>} */
async function operationsOf({ playerId, container, version }, signal) {
  const { inventory } = await query(`query ($playerId: ID!, $container: ID!, $afterVersion: SafeInt!) {
    inventory(playerId: $playerId, container: $container) { changes(afterVersion: $afterVersion, first: 1) { operations { name subject } } }
  }`, { playerId, container, afterVersion: version - 1 }, signal);
  return inventory?.changes[0]?.operations ?? [];
}

/**
 * Only the inventory that an undo was asked of records what it was about, so that one is sought among the links.
 * @type {(change: Change, signal: AbortSignal) => Promise<Undo[]>}
 */
async function undoOf(change, signal) {
  for (const origin of [change, ...change.linked]) {
    // That history may be gone, and its container too. Undo then stays on offer, and its preview says why not.
    const operations = origin === change ? change.operations : await operationsOf(origin, signal).catch(() => []);
    const asked = operations.find((operation) => isUndoing(operation) && operation.subject);
    if (asked) return [{ version: change.version, origin, name: asked.name, subject: Number(asked.subject) }];
  }
  return [];
}

/** @type {(changes: Change[], signal: AbortSignal) => Promise<Undo[]>} */
export const undosAmong = async (changes, signal) => (await Promise.all(changes.filter(isUndo).map((change) => undoOf(change, signal)))).flat();

/** @type {(undo: Undo, change: Change) => boolean} */
export function undoes({ origin, name, subject }, change) {
  const side = [change, ...change.linked].find(({ playerId, container }) => playerId === origin.playerId && container === origin.container);
  return side !== undefined && side.version < origin.version && (name === "revertChange" ? side.version === subject : side.version > subject);
}
