import { hasCode } from "../lib/api.js";
import { messageOf, region } from "./states.js";
import { notice } from "./widgets.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * Shows a dry run, and lets only what it showed be done: if the subject changes in between, it shows a new one.
 * @template Plan
 * @param {string} subject
 * @param {() => Promise<{content: Child, plan?: Plan}>} dryRun It has no plan until the user has chosen enough.
 * @param {(error: Error) => Child} [refusal]
 */
export function preview(subject, dryRun, refusal = messageOf) {
  /** @type {Plan | undefined} */
  let seen;
  let latest = 0;
  const { element, reload } = region(async () => {
    const turn = ++latest;
    seen = undefined;
    try {
      const { content, plan } = await dryRun();
      if (turn === latest) seen = plan;
      return content;
    } catch (error) {
      if (hasCode(error, "UNAVAILABLE")) throw error;
      return notice("bad", refusal(/** @type {Error} */ (error)));
    }
  }, "stack tight preview");

  /** @type {<T>(write: (plan: Plan) => Promise<T>) => Promise<T>} */
  async function confirm(write) {
    if (!seen) throw new Error("There is no preview to confirm.");
    try {
      return await write(seen);
    } catch (error) {
      if (!hasCode(error, "VERSION_CONFLICT")) throw error;
      await reload();
      throw new Error(`The ${subject} changed meanwhile. Check the new preview, then confirm again.`, { cause: error });
    }
  }

  return { element, reload, confirm };
}
