import { query } from "../../lib/api.js";
import { div, h, span } from "../../lib/dom.js";
import { capitalized, moment, number, percent } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { bar } from "../../ui/chart.js";
import { pageInfo, pageOf } from "../../ui/paging.js";
import { empty, region } from "../../ui/states.js";
import { badge, button, link, pageHeader, table } from "../../ui/widgets.js";
import { jobView } from "./job.js";
import { fractionDone, isActive, jobFields, statusBadge, watch } from "./progress.js";
import { startJob } from "./start.js";

/** @param {import("../../lib/router.js").Route} route */
export function jobsView(route) {
  if (route.parts[1]) return jobView(route);
  const after = route.params.get("after");
  let active = false;
  const list = region(async () => {
    const { jobs } = await query(`query ($after: String) { jobs(first: 25, after: $after) { nodes { ${jobFields} } ${pageInfo} } }`, { after }, route.signal);
    /** @type {{rows: import("./progress.js").Job[], next: string | false}} */
    const { rows, next } = pageOf(jobs);
    active = rows.some(isActive);
    if (!rows.length) return empty("No jobs yet", "A job can give everyone a gift, replace an item everywhere, or find who holds one.");
    return [table([
      ["Job", (job) => h("a", { class: "named", href: address(["jobs", job.id]) }, capitalized(job.description))],
      ["Status", (job) => div("row", statusBadge(job), job.failed > 0 && badge(`${number(job.failed)} failed`, "bad"))],
      ["Progress", (job) => bar(fractionDone(job), percent(fractionDone(job))), "wide"],
      ["Started", (job) => span("muted", `${moment(job.createdAt)} by ${job.actor}`), "end wide"],
    ], rows), (after || next) && div("more", after && link(address(["jobs"]), "Newest"), next && link(address(["jobs"], { after: next }), "Older"))];
  }, "card");
  watch(() => active, list.reload, route.signal);
  return div("stack",
    pageHeader({ title: "Jobs", about: "Work that reaches each player exactly once." }, may("runJobs") && button("New job", startJob, { icon: "plus", kind: "primary" })),
    list.element);
}
