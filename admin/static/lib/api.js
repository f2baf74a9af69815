import { parseJson } from "/playground/static/json.js";
import { storedToken } from "/playground/static/token.js";

/** @typedef {{message: string, extensions?: {code?: string}}} GraphQLError */
/** @typedef {{data?: any, errors?: GraphQLError[], extensions?: any}} Answer */

/** A refusal, or a failure to reach the server, which has the code UNAVAILABLE. */
class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Fires `unauthenticated` when the token is refused. */
export const apiEvents = new EventTarget();

/** @type {(error: unknown, ...codes: string[]) => boolean} */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/** @type {(body: string, accept: string, signal: AbortSignal) => Promise<Response>} */
export const post = (body, accept, signal) =>
  fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: accept, Authorization: `Bearer ${storedToken()}` },
    body,
    signal,
  });

/** In milliseconds. The server gives up on MongoDB well before this, so a request that takes longer is lost. */
const requestTimeout = 30_000;

/**
 * Aborts when a request has taken too long, or when the given signal does.
 * @param {AbortSignal} [signal]
 */
export const withTimeout = (signal) =>
  AbortSignal.any([AbortSignal.timeout(requestTimeout), ...(signal ? [signal] : [])]);

/** @param {string} text */
export const isMutation = (text) => /\bmutation\b/.test(text);

/** @type {Set<(request: string) => void>} Each is shown a mutation's request before it is sent. */
export const beforeMutation = new Set();

/**
 * Sends a request and returns the whole answer, errors included.
 * @type {(request: {query: string, variables?: object, extensions?: object}, signal?: AbortSignal) => Promise<Answer>}
 */
export async function send(request, signal) {
  const body = JSON.stringify(request);
  if (isMutation(request.query)) for (const listener of beforeMutation) listener(body);
  try {
    const response = await post(body, "application/json", withTimeout(signal));
    const answer = parseJson(await response.text());
    // A gateway that gave up may answer with JSON of its own, which must not pass for success.
    if (answer.data || answer.errors?.length) return answer;
  } catch {
    signal?.throwIfAborted();
  }
  throw new ApiError("UNAVAILABLE", "Satchel did not answer.");
}

/**
 * Returns an answer's data, or throws its first error.
 * @param {Answer} answer
 */
export function dataOf({ data, errors }) {
  if (!errors?.length) return data;
  // Satchel gives every error a code, so one without came from something in between.
  const error = new ApiError(errors[0].extensions?.code ?? "UNAVAILABLE", errors[0].message);
  if (error.code === "UNAUTHENTICATED") apiEvents.dispatchEvent(new CustomEvent("unauthenticated", { detail: error }));
  throw error;
}

/** @type {(text: string, variables?: object, signal?: AbortSignal) => Promise<any>} */
export const query = async (text, variables = {}, signal) => dataOf(await send({ query: text, variables }, signal));

/** A fresh idempotency key. `crypto.randomUUID` is missing on plain HTTP. */
export const newKey = () => `dashboard-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
