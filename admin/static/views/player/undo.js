import { hasCode, query } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { counted, listed, number } from "../../lib/format.js";
import { field, input } from "../../ui/fields.js";
import { preview } from "../../ui/preview.js";
import { notice } from "../../ui/widgets.js";
import { changeDialog } from "./actions.js";
import { effects } from "./effects.js";
import { effectFields, sentence } from "./words.js";

/** @import { Place } from "./player.js" */

/** @type {(fields: string) => string} */
const revertMutation = (fields) => `mutation ($playerId: ID!, $container: ID!, $version: SafeInt!, $options: WriteOptions) {
  receipt: revertChange(playerId: $playerId, container: $container, version: $version, options: $options) { ${fields} }
}`;

/** @type {(fields: string) => string} */
const restoreMutation = (fields) => `mutation (
  $playerId: ID!, $container: ID!, $version: SafeInt, $time: Time, $inSteps: Boolean! = false, $options: WriteOptions
) {
  receipt: restore(
    playerId: $playerId, container: $container, version: $version, time: $time, inSteps: $inSteps, options: $options
  ) { ${fields} }
}`;

/** @type {(change: import("./words.js").Effects, ref: Place["ref"], place: Place) => HTMLElement} */
const outcome = (change, ref, { names }) =>
  change.items.length || change.balances.length ? effects(change, ref, names, 30) : h("small", {}, "No item or balance here.");

/**
 * Says where a restore in steps ends, since its dry run shows only the first of them.
 * @param {object} variables
 */
async function endOfSteps(variables) {
  const past = await query(`query ($playerId: ID!, $container: ID!, $version: SafeInt, $time: Time) {
    inventory(playerId: $playerId, container: $container) {
      asOf(version: $version, time: $time) { itemCount balances { currency amount } }
    }
  }`, variables).then(({ inventory }) => inventory.asOf, () => null);
  /** @type {{currency: string, amount: number}[] | undefined} */
  const balances = past?.balances;
  const sums = balances?.map(({ currency, amount }) => `${number(amount)} ${currency}`);
  const end = sums ? ` It ends with ${listed([counted(past.itemCount, "item"), ...sums])}.` : "";
  return notice("warn", `This is too long for one change, so it goes in steps.${end} The first step is below.`);
}

/**
 * Opens a dialog that shows what an undo would change in each inventory.
 * @param {Place} place
 * @param {{title: string, action: string, intro: Node, done: string}} words
 * @param {(fields: string) => string} mutation
 * @param {() => object | null} target Null until the user has chosen one.
 * @returns {() => void} Previews again.
 */
function previewed(place, { title, action, intro, done }, mutation, target) {
  // A player who never stops making changes would outdate every preview.
  let outdated = false;
  let steps = 0;

  /** @param {object} variables */
  async function tryOut(variables) {
    const fields = `version unfinished ${effectFields} linkedChanges { playerId container ${effectFields} }`;
    const { receipt } = await query(mutation(fields), { ...variables, options: { dryRun: true, reason: "Preview" } });
    return { variables, receipt };
  }

  const dryRun = preview("inventory", async () => {
    const goal = target();
    if (!goal) return { content: h("small", {}, "Choose a time to see what would change.") };
    const { variables, receipt } = await tryOut({ ...place.ref, ...goal }).catch((error) => {
      if (mutation !== restoreMutation || !hasCode(error, "LIMIT_EXCEEDED")) throw error;
      return tryOut({ ...place.ref, ...goal, inSteps: true });
    });
    /** @type {(import("./words.js").Effects & Place["ref"])[]} */
    const others = receipt.linkedChanges;
    const unguarded = mutation === restoreMutation && (outdated || receipt.unfinished);
    return {
      plan: { variables, ifVersion: unguarded ? undefined : receipt.version - 1 },
      content: [
        receipt.unfinished && await endOfSteps({ ...place.ref, ...goal }),
        unguarded && h("small", {}, "Whatever changes here before the restore ends is undone too."),
        h("strong", {}, "What will change"), outcome(receipt, place.ref, place),
        ...others.flatMap((other) => [h("strong", {}, `Also in ${other.playerId}'s ${other.container}`), outcome(other, other, place)])],
    };
  });

  /** @type {(variables: object, options: {idempotencyKey: string, ifVersion?: number}, closed: AbortSignal) => Promise<void>} */
  async function write(variables, options, closed) {
    try {
      for (let unfinished = true; unfinished;) {
        closed.throwIfAborted();
        const idempotencyKey = steps ? `${options.idempotencyKey}-${steps}` : options.idempotencyKey;
        const { receipt } = await query(mutation("unfinished"), { ...variables, options: { ...options, idempotencyKey } });
        unfinished = receipt.unfinished;
        steps++;
      }
    } catch (error) {
      outdated ||= hasCode(error, "VERSION_CONFLICT");
      if (steps && error instanceof Error) {
        const cause = closed.aborted ? "" : ` ${error.message}`;
        error.message = `The restore stopped after ${counted(steps, "step")}. Restore again to finish it.${cause}`;
      }
      throw error;
    }
  }

  changeDialog(place, { title, action, danger: true, body: [intro, dryRun.element] }, async (options, closed) => {
    await dryRun.confirm(({ variables, ifVersion }) => write(variables, { ...options, ifVersion }, closed));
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
  const intro = h("p", {}, "Every later change is undone, and stays in the history.");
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
