import { query, withTimeout } from "../../lib/api.js";
import { div, span } from "../../lib/dom.js";
import { counted } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { badge, link } from "../../ui/widgets.js";

/** @param {AbortSignal} signal */
export async function health(signal) {
  const [ready, { catalogStatus: status, prototypes }] = await Promise.all([
    fetch("/readyz", { signal: withTimeout(signal) }).then((response) => response.ok, () => false),
    query("{ catalogStatus { source revision problem warnings } prototypes(first: 1) { totalCount } }", {}, signal),
  ]);
  const verdict = status.problem ? badge("Load error", "dot bad") : status.warnings.length ? badge(counted(status.warnings.length, "warning"), "dot warn") : badge("Loaded", "dot good");
  return [
    div("row", "Database", ready ? badge("Healthy", "dot good") : badge("Not answering", "dot bad")),
    div("row", link(address(["catalog"]), "Catalog"), verdict,
      span("muted", `${counted(prototypes.totalCount, "prototype")}, ${status.source === "FILES" ? "from files" : `revision ${status.revision}`}`)),
  ];
}
