import { query } from "../../lib/api.js";
import { div, span } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { may } from "../../lib/session.js";
import { empty, region, reported } from "../../ui/states.js";
import { button, card, link, pageHeader } from "../../ui/widgets.js";
import { circulationFields } from "../jobs/census.js";
import { isActive, watch } from "../jobs/progress.js";
import { economy } from "./economy.js";
import { health } from "./health.js";

const chartedCensuses = 60;
const chartedPrototypes = 25;

/** @param {import("../../lib/router.js").Route} route */
export function overviewView({ signal }) {
  let counting = false;
  const census = region(async () => {
    const { jobs, catalog } = await query(`{
      catalog { currencies { id name } }
      jobs(kind: CENSUS, first: ${chartedCensuses}) { nodes { id status finishedAt census {
        players quantity currencies { currency amount } prototypes(first: ${chartedPrototypes}) { quantity prototype { id } }
      } } }
    }`, {}, signal);
    /** @type {import("./economy.js").CensusJob[]} */
    const all = jobs.nodes;
    const [running, done] = [all.find(isActive), all.filter((job) => job.census).reverse()];
    counting = Boolean(running);
    const progress = running && div("card padded row", span("spinner"), "A census is under way.", link(address(["jobs", running.id]), "Watch it"));
    if (!done.length) return progress || card("", empty("No census yet", "A census counts the currency and items that all players hold. Each one adds a point to the charts here."));
    const { job } = await query(`query ($id: ID!) { job(id: $id) { census { prototypes(first: ${chartedPrototypes}) { ${circulationFields} } } } }`, { id: done[done.length - 1].id }, signal);
    return [progress, ...economy(done, catalog.currencies, job.census.prototypes)];
  });
  watch(() => counting, census.reload, signal);
  const takeCensus = reported(() => query("mutation { startCensusJob { id } }").then(census.reload));
  return div("stack",
    pageHeader({ title: "Overview", about: "The server's health, and the economy at each census." },
      may("runJobs") && button("Take a census", takeCensus, { icon: "play", kind: "primary" })),
    region(() => health(signal), "card padded health").element, census.element);
}
