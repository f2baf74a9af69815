// Times each view of the dashboard, and scrolling its items, on two sizes of data. It prints Markdown.
import { startDashboard } from "../../e2e/support/dashboard.js";
import { populate } from "./data.js";

/** @import { Page } from "playwright-core" */

const sizes = [1000, 10_000];
const rounds = 7;
const frames = 180;
/** Pixels a frame: a quick turn of the wheel, and a fling that replaces nearly all that is in view. */
const speeds = [60, 400];
const anItem = "[role=option]:not(.pending)";

/** @type {(made: Awaited<ReturnType<typeof populate>>) => [name: string, address: string, content: string][]} */
const views = (made) => [
  ["Overview", "overview", ".chart svg"],
  ["Players", "players", "tbody tr"],
  ["Players, searched", "players?q=player99", "tbody tr"],
  ["Items as a grid", `${made.items}&layout=grid`, anItem],
  ["Items as a table", `${made.items}&layout=table`, anItem],
  ["Items, filtered and sorted", `${made.items}&layout=grid&q=relic&order=NAME+ASC`, anItem],
  ["History", made.history, ".timeline li"],
  ["An item's trail", made.trail, ".timeline li"],
  ["Prototypes", "catalog", "tbody tr"],
  ["Prototypes, searched and sorted", "catalog?q=relic&order=NAME", "tbody tr"],
  ["One prototype", "catalog/prototypes/potion", ".facts"],
  ["Shops", "catalog/shops", "tbody tr"],
  ["Recipes", "catalog/recipes", ".goods"],
  ["Loot", "catalog/loot", "tbody tr"],
  ["Versions, comparing the upload of all prototypes", "catalog/versions", ".difference"],
  ["Jobs", "jobs", "tbody tr"],
  ["A census", made.census, "tbody tr"],
  ["A search for holders", made.holders, "tbody tr"],
  ["Console", "console", "textarea"],
];

/** @type {(values: number[], fraction: number) => number} */
const quantile = (values, fraction) => values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1];

/**
 * Runs in the page. Resolves to the page's clock once a frame with the content, and no spinner, has been drawn.
 * @param {string} content
 * @returns {Promise<number>}
 */
const drawn = (content) => new Promise((resolve, reject) => {
  const observer = new MutationObserver(check);
  setTimeout(() => reject(new Error(`${location.hash} never showed ${content}`)), 30_000);
  function check() {
    if (!document.querySelector(content) || document.querySelector(".loading")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  }
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  check();
});

/**
 * Milliseconds from following an address to seeing its content.
 * @type {(page: Page, address: string, content: string) => Promise<number>}
 */
async function visit(page, address, content) {
  await page.evaluate(() => (location.hash = "#/nowhere"));
  await page.getByText("There is no such page").waitFor();
  const started = await page.evaluate((address) => {
    location.hash = `#/${address}`;
    return performance.now();
  }, address);
  return (await page.evaluate(drawn, content)) - started;
}

/** @param {() => Promise<number>} measure */
async function medianTime(measure) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await measure());
  return quantile(times, 0.5).toFixed(0);
}

/**
 * Runs in the page. Scrolls at each frame, turning at the ends, and returns the times between frames.
 * @param {{speed: number, frames: number}} run
 */
async function scroll({ speed, frames }) {
  const list = /** @type {HTMLElement} */ (document.querySelector("[role=listbox]"));
  const end = list.scrollHeight - list.clientHeight;
  /** @type {number[]} */
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    list.scrollTop = end - Math.abs(end - ((frame * speed) % (2 * end)));
  }
  return times.slice(1).map((time, i) => time - times[i]);
}

/**
 * The median and 95th percentile of the time between frames, and the main thread's mean CPU time for one.
 * @type {(page: Page, speed: number) => Promise<string[]>}
 */
async function frameTimes(page, speed) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => 1000 * Number((await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value);
  const before = await busy();
  const times = await page.evaluate(scroll, { speed, frames });
  const cpu = ((await busy()) - before) / frames;
  await devtools.detach();
  return [quantile(times, 0.5), quantile(times, 0.95), cpu].map((time) => time.toFixed(1));
}

/** @param {number} size */
async function measure(size) {
  const site = await startDashboard();
  try {
    const made = await populate(site, size);
    const page = await site.browser.newPage({ viewport: { width: 1400, height: 900 } });
    await page.goto(`${site.demo.url}/#token=${site.admin}`);
    await visit(page, "players", "tbody tr");
    const loads = [["Reloading the page, on Players", await medianTime(() => page.reload({ waitUntil: "commit" }).then(() => page.evaluate(drawn, "tbody tr")))]];
    for (const [name, address, content] of views(made)) loads.push([name, await medianTime(() => visit(page, address, content))]);
    const scrolls = [];
    for (const layout of ["grid", "table"]) {
      for (const speed of speeds) {
        await visit(page, `${made.items}&layout=${layout}`, anItem);
        scrolls.push([`The ${layout}, ${speed} px a frame`, ...(await frameTimes(page, speed))]);
      }
    }
    return { loads, scrolls };
  } finally {
    await site.stop();
  }
}

/**
 * Prints each size's figures side by side.
 * @type {(title: string, figures: string[], bySize: string[][][]) => void}
 */
function printTable(title, figures, bySize) {
  const headings = sizes.flatMap((size) => figures.map((figure) => `${size.toLocaleString("en")}: ${figure}`));
  const rows = bySize[0].map(([name], i) => [name, ...bySize.flatMap((measured) => measured[i].slice(1))]);
  console.log([[title, ...headings], ["---", ...headings.map(() => "---:")], ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join(""));
}

const results = [];
for (const size of sizes) results.push(await measure(size));
printTable("Until the content shows, ms", ["median"], results.map(({ loads }) => loads));
printTable("Frame time when scrolling, ms", ["median", "p95", "CPU"], results.map(({ scrolls }) => scrolls));
