import { parseJson } from "/playground/static/json.js";
import { dataOf, hasCode, post } from "./api.js";
import { pause } from "./timing.js";

const subscription = `subscription ($playerId: ID!, $container: ID!, $afterVersion: SafeInt) {
  inventoryChanged(playerId: $playerId, container: $container, afterVersion: $afterVersion) { version }
}`;

/**
 * Yields the data of each server-sent event. EventSource cannot send a token.
 * @param {ReadableStream<BufferSource>} body
 */
async function* events(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (/^data: *\S/.test(line)) yield dataOf(parseJson(line.slice("data:".length)));
  }
}

/**
 * Follows an inventory until the signal aborts, and resumes where it left off after a break.
 * A hidden tab lets go of its connection, since a browser allows only six to one host.
 * @param {{playerId: string, container: string}} ref
 * @param {number | null} afterVersion
 * @param {{changed: () => void, connected: (live: boolean) => void}} listener
 * @param {AbortSignal} signal
 */
export async function follow(ref, afterVersion, listener, signal) {
  for (let failures = 0; !signal.aborted; failures++) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true, signal }));
      [afterVersion, failures] = [null, 0];
    }
    const attempt = new AbortController();
    document.addEventListener("visibilitychange", () => attempt.abort(), { signal: attempt.signal });
    try {
      const request = JSON.stringify({ query: subscription, variables: { ...ref, afterVersion } });
      const response = await post(request, "text/event-stream", AbortSignal.any([signal, attempt.signal]));
      if (response.ok && response.body && response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
        listener.connected(true);
        if (afterVersion === null) listener.changed();
        for await (const data of events(response.body)) {
          afterVersion = data.inventoryChanged.version;
          failures = 0;
          listener.changed();
        }
      } else dataOf(parseJson(await response.text()));
    } catch (error) {
      if (hasCode(error, "RESYNC_REQUIRED")) afterVersion = null;
      if (hasCode(error, "PLAYER_NOT_FOUND")) listener.changed();
    }
    attempt.abort();
    listener.connected(false);
    await pause(Math.min(500 * 2 ** failures, 10_000));
  }
}
