import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const run = promisify(execFile);

/** The repository's top folder. */
export const root = join(import.meta.dirname, "..", "..");

/** The path stays the same, so that Go links again only after a change. */
const binary = join(root, ".cache", process.platform === "win32" ? "satchel.exe" : "satchel");

/** A developer's own settings must not point a test at a real database. */
const environment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("SATCHEL_")));

/**
 * @typedef {object} Demo
 * @property {string} url The server's address, with no path.
 * @property {string} playgroundLink The signed-in link that the server printed.
 * @property {(...flags: string[]) => Promise<string>} token Runs `satchel token` on the server's data folder.
 * @property {(...flags: string[]) => Promise<unknown>} seed Runs `satchel seed --demo` on it.
 * @property {() => Promise<void>} stop Stops the server, deletes its data, and fails unless it ended cleanly.
 */

/**
 * Builds Satchel and runs `satchel --demo` on a free port, with a data folder and a mongod of its own.
 * @param {...string} flags More flags for the server.
 * @returns {Promise<Demo>}
 */
export async function startDemo(...flags) {
  await run("go", ["build", "-o", binary, "."], { cwd: root });
  const dataDir = await mkdtemp(join(tmpdir(), "satchel-e2e-"));
  const env = { ...environment, SATCHEL_DATA_DIR: dataDir };
  const server = spawn(binary, ["--demo", "--listen", "127.0.0.1:0", ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  process.once("exit", () => server.kill());

  async function stop() {
    server.kill();
    const [code, signal] = await exited;
    await rm(dataDir, { recursive: true });
    if (code !== 0) throw new Error(`satchel ended with ${signal ?? code}`);
  }

  const playgroundLink = await printedLink(server.stdout);
  if (!playgroundLink) {
    await stop();
    throw new Error("satchel printed no playground link");
  }
  return {
    url: new URL(playgroundLink).origin,
    playgroundLink,
    token: async (...flags) => (await run(binary, ["token", ...flags], { env })).stdout.trim(),
    seed: (...flags) => run(binary, ["seed", "--demo", ...flags], { env }),
    stop,
  };
}

/**
 * @param {import("node:stream").Readable} output
 * @returns {Promise<string | undefined>} Nothing, if the output ends first.
 */
async function printedLink(output) {
  for await (const line of createInterface({ input: output })) {
    const link = /Playground: +(\S+)/.exec(line)?.[1];
    if (link) return link;
  }
  return undefined;
}
