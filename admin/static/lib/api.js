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

/** @type {(body: object, accept: string, signal?: AbortSignal) => Promise<Response>} */
export const post = (body, accept, signal) =>
  fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: accept, Authorization: `Bearer ${storedToken()}` },
    body: JSON.stringify(body),
    signal,
  });

/**
 * Sends a request and returns the whole answer, errors included.
 * @type {(body: object, signal?: AbortSignal) => Promise<Answer>}
 */
export async function send(body, signal) {
  try {
    return await (await post(body, "application/json", signal)).json();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("UNAVAILABLE", "Satchel did not answer.");
  }
}

/**
 * Returns an answer's data, or throws its first error.
 * @param {Answer} answer
 */
export function dataOf({ data, errors }) {
  if (!errors?.length) return data;
  const error = new ApiError(errors[0].extensions?.code ?? "INTERNAL", errors[0].message);
  if (error.code === "UNAUTHENTICATED") apiEvents.dispatchEvent(new CustomEvent("unauthenticated", { detail: error }));
  throw error;
}

/** @type {(text: string, variables?: object, signal?: AbortSignal) => Promise<any>} */
export const query = async (text, variables = {}, signal) => dataOf(await send({ query: text, variables }, signal));

/** A fresh idempotency key. `crypto.randomUUID` is missing on plain HTTP. */
export const newKey = () => `dashboard-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
