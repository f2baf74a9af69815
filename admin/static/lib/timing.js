/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Runs an action once for a burst of calls, shortly after the first. A steady stream cannot starve it.
 * @type {(action: () => void, signal?: AbortSignal) => () => void}
 */
export function coalesced(action, signal) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    setTimeout(() => {
      waiting = false;
      if (!signal?.aborted) action();
    }, 150);
  };
}
