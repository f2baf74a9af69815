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
    for (const line of lines) if (/^data: *\S/.test(line)) yield dataOf(JSON.parse(line.slice("data:".length)));
  }
}

/**
 * Follows an inventory until the signal aborts, and resumes where it left off after a break.
 * @param {{playerId: string, container: string}} ref
 * @param {number | null} afterVersion
 * @param {{changed: () => void, connected: (live: boolean) => void}} listener
 * @param {AbortSignal} signal
 */
export async function follow(ref, afterVersion, listener, signal) {
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      const response = await post({ query: subscription, variables: { ...ref, afterVersion } }, "text/event-stream", signal);
      if (response.ok && response.body && response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
        listener.connected(true);
        if (afterVersion === null) listener.changed();
        for await (const data of events(response.body)) {
          afterVersion = data.inventoryChanged.version;
          failures = 0;
          listener.changed();
        }
      } else dataOf(await response.json());
    } catch (error) {
      if (hasCode(error, "RESYNC_REQUIRED")) afterVersion = null;
      if (hasCode(error, "PLAYER_NOT_FOUND")) listener.changed();
    }
    listener.connected(false);
    await pause(Math.min(500 * 2 ** failures, 10_000));
  }
}
