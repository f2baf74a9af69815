import { query } from "../../lib/api.js";
import { div, fill, h } from "../../lib/dom.js";
import { capitalized, moment, namesOf, number } from "../../lib/format.js";
import { may } from "../../lib/session.js";
import { openDialog } from "../../ui/dialog.js";
import { empty, region } from "../../ui/states.js";
import { button, meter, notice, pageHeader, stat } from "../../ui/widgets.js";
import { changedCard } from "./changed.js";
import { fractionDone, isActive, jobFields, statusBadge, watch } from "./progress.js";
import { resultsCard } from "./results.js";

/** @param {import("../../lib/router.js").Route} route */
export function jobView({ parts: [, id], signal }) {
  const heading = div("", pageHeader({ title: "Job", section: "jobs" }));
  let status = "";
  const cancel = () => openDialog({
    title: "Stop this job?", action: "Stop job", danger: true, body: [h("p", {}, "What it has done so far stays done.")],
    async submit() {
      await query("mutation ($id: ID!) { cancelJob(id: $id) { id } }", { id });
      await view.reload();
      return "Stopped the job";
    },
  });
  const resume = () => openDialog({
    title: "Resume this job?", action: "Resume",
    body: [h("p", {}, "It carries on with the players it has not reached. No one is changed twice.")],
    async submit() {
      await query("mutation ($id: ID!) { resumeJob(id: $id) { id } }", { id });
      await view.reload();
      return "Resumed the job";
    },
  });
  const view = region(async () => {
    const { job, catalog } = await query(`query ($id: ID!) {
      job(id: $id) { ${jobFields} changed problem finishedAt census { currencies { currency amount } } } catalog { currencies { id name } }
    }`, { id }, signal);
    if (!job) return empty("There is no such job");
    const about = `Started ${moment(job.createdAt)} by ${job.actor}${job.finishedAt ? ` · ended ${moment(job.finishedAt)}` : ""}`;
    fill(heading, pageHeader({ title: capitalized(job.description), section: "jobs", about },
      statusBadge(job), may("runJobs") && job.status !== "DONE" && (isActive(job)
        ? button("Cancel job", cancel, { kind: "danger" })
        : button("Resume job", resume, { kind: "primary" }))));
    status = job.status;
    const currencyName = namesOf(catalog.currencies);
    return [
      job.problem && notice("bad", job.problem),
      div("stats", stat("Reached", `${number(job.processed)} of ${number(job.total)}`, meter(fractionDone(job), 1, "Progress")),
        job.kind !== "CENSUS" && [stat(job.kind === "HOLDERS" ? "Found" : "Changed", number(job.changed)), stat("Failed", number(job.failed))],
        job.census?.currencies.map((/** @type {{currency: string, amount: string}} */ total) => stat(currencyName(total.currency), number(BigInt(total.amount))))),
      !isActive(job) && resultsCard(job),
      !isActive(job) && (job.kind === "APPLY" || job.kind === "REPLACE") && changedCard(job),
    ];
  });
  watch(() => isActive({ status }), view.reload, signal);
  return div("stack", heading, view.element);
}
