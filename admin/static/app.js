import { forgetToken, storedToken, takeTokenFromAddress } from "/playground/static/token.js";
import { apiEvents, query } from "./lib/api.js";
import { div } from "./lib/dom.js";
import { currentRoute } from "./lib/router.js";
import { viewer } from "./lib/session.js";
import { shell } from "./ui/shell.js";
import { empty, failure, loading } from "./ui/states.js";
import { catalogView } from "./views/catalog/catalog.js";
import { consoleView } from "./views/console/console.js";
import { jobsView } from "./views/jobs/jobs.js";
import { overviewView } from "./views/overview/overview.js";
import { playerView } from "./views/player/player.js";
import { playersView } from "./views/players.js";
import { signInView } from "./views/signin.js";

/** @type {Map<string, (route: import("./lib/router.js").Route) => Node>} */
const views = new Map([
  ["overview", overviewView],
  ["players", (route) => (route.parts[1] ? playerView(route) : playersView(route))],
  ["catalog", catalogView],
  ["jobs", jobsView],
  ["console", consoleView],
]);

/** @type {ReturnType<typeof shell> | undefined} */
let frame;
let leaving = new AbortController();

/** Ends whatever the current view has running, and returns the next one's signal. */
function leaveView() {
  leaving.abort();
  leaving = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  return leaving.signal;
}

function showView() {
  const route = currentRoute(leaveView());
  const section = route.parts[0] || "overview";
  frame?.show(section, views.get(section)?.(route) ?? empty("There is no such page", "Choose a section from the menu."));
}

/** @param {string} [why] */
function signOut(why) {
  leaveView();
  forgetToken();
  frame = undefined;
  document.body.replaceChildren(signInView(start, why));
}

async function start() {
  if (!storedToken()) return signOut();
  const signal = leaveView();
  frame = undefined;
  document.body.replaceChildren(div("centered", loading()));
  try {
    Object.assign(viewer, (await query("{ viewer { id roles } }", {}, signal)).viewer);
  } catch (error) {
    if (!signal.aborted) document.body.replaceChildren(div("centered", failure(error, start)));
    return;
  }
  if (viewer.roles.includes("player")) return signOut("That is a player's token. The dashboard is for staff.");
  frame = shell(() => signOut());
  document.body.replaceChildren(frame.element);
  showView();
}

apiEvents.addEventListener("unauthenticated", (event) => {
  const error = /** @type {CustomEvent<Error>} */ (event).detail;
  signOut(`The token was refused: ${error.message}`);
});
addEventListener("hashchange", () => (takeTokenFromAddress() ? start() : frame && showView()));
takeTokenFromAddress();
start();
