import { div, h, span } from "../../lib/dom.js";
import { capitalized, shown } from "../../lib/format.js";
import { badge, notice, table } from "../../ui/widgets.js";

/** @typedef {{summary: string, removals: string[], added: string[], removed: string[], changed: {prototypeId: string | null, field: string, before: unknown, after: unknown}[]}} Difference */

/** The selection that makes a Difference. */
export const differenceFields = "summary removals added removed changed { prototypeId field before after }";

/** @param {string[]} sentences */
export const cautions = (sentences) => sentences.length > 0 && notice("warn", sentences.map((sentence) => div("", sentence)));

/** @param {Difference} difference */
export const differenceView = ({ summary, removals, added, removed, changed }) => div("stack tight difference",
  h("strong", {}, capitalized(summary)),
  cautions(removals),
  added.length + removed.length > 0 && div("effects", added.map((id) => badge(`+ ${id}`, "good")), removed.map((id) => badge(`− ${id}`, "bad"))),
  changed.length > 0 && table([
    ["What", (change) => [change.prototypeId ?? "Settings", " ", span("muted", change.field)]],
    ["Before", (change) => h("del", {}, shown(change.before))], ["After", (change) => h("ins", {}, shown(change.after))],
  ], changed));
