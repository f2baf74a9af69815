import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { root } from "./satchel.js";

/** Launches the browser that the variable CHROMIUM names, else `chromium` from PATH. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("install chromium, or set CHROMIUM to a browser's path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Opens a page with empty storage, which closes with the test. It reaches only this machine:
 * files of npm packages on a CDN come from node_modules.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").Browser} browser
 * @returns {Promise<{page: import("playwright-core").Page, problems: string[]}>} `problems` gathers
 *   uncaught errors, refused requests and the console's errors, which include breaches of the content policy.
 */
export async function openPage(t, browser) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  t.after(() => context.close());
  /** @type {string[]} */
  const problems = [];
  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    async (route) => {
      try {
        const path = await installedFile(new URL(route.request().url()));
        await route.fulfill({ path, headers: { "Access-Control-Allow-Origin": "*" } });
      } catch (error) {
        problems.push(String(error));
        await route.abort();
      }
    },
  );
  const page = await context.newPage();
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error") problems.push(message.text());
  });
  return { page, problems };
}

/**
 * Finds the file for an address such as /npm/react@18.3.1/umd/react.production.min.js.
 * @param {URL} url
 */
async function installedFile(url) {
  const [, name, version, file] = /^\/npm\/(.+?)@([^/]+)\/(.+)$/.exec(url.pathname) ?? [];
  if (!name) throw new Error(`the page asked for ${url}, which is not in an npm package`);
  const folder = join(root, "node_modules", name);
  const installed = JSON.parse(await readFile(join(folder, "package.json"), "utf8")).version;
  if (installed !== version) throw new Error(`the page wants ${name} ${version}, and package.json pins ${installed}`);
  return join(folder, file);
}
