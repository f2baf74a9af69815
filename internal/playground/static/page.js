import { parseJson } from "./json.js";
import { forgetToken, storedToken, storeToken, takeTokenFromAddress } from "./token.js";

/**
 * What the scripts from the CDN define, if they loaded.
 * @typedef {object} Libraries
 * @property {typeof import("react")} React
 * @property {typeof import("react-dom/client")} ReactDOM
 * @property {typeof import("graphiql").GraphiQL & {createFetcher: CreateFetcher}} GraphiQL
 */
/** @typedef {typeof import("@graphiql/toolkit").createGraphiQLFetcher} CreateFetcher */
const { React, ReactDOM, GraphiQL } = /** @type {Window & typeof globalThis & Libraries} */ (window);

// GraphiQL reads variables and subscriptions' messages with JSON.parse, and has no option for another parser.
const roundingParse = JSON.parse;
JSON.parse = (text, reviver) => (reviver ? roundingParse(text, reviver) : parseJson(text));

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {"unavailable" | "sign-in" | "graphiql"} id */
function show(id) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== id;
}

function librariesLoaded() {
  const sheets = [...document.querySelectorAll("link")].filter((link) => link.integrity);
  return Boolean(React && ReactDOM && GraphiQL) && sheets.every(hasRules);
}

/** @param {HTMLLinkElement} link */
function hasRules(link) {
  try {
    return Boolean(link.sheet?.cssRules.length);
  } catch {
    return false; // A sheet that failed to load may not be read.
  }
}

/**
 * Asks for another token when the server refuses the stored one. The answer's numbers are read exactly.
 * @param {RequestInfo | URL} url
 * @param {RequestInit} [request]
 */
async function fetchOrSignOut(url, request) {
  const response = await fetch(url, request);
  // The refusal may be of a token from the headers pane, or of one that has since been replaced.
  if (response.status === 401 && new Headers(request?.headers).get("Authorization") === `Bearer ${storedToken()}`) {
    forgetToken();
    element("refused").hidden = false;
    show("sign-in");
  }
  response.json = async () => parseJson(await response.text());
  return response;
}

/** @param {string} token */
function startGraphiQL(token) {
  const headers = { Authorization: `Bearer ${token}` };
  const fetcher = GraphiQL.createFetcher({
    url: "/graphql",
    headers,
    fetch: fetchOrSignOut,
    enableIncrementalDelivery: false,
    subscriptionUrl: `${location.origin.replace(/^http/, "ws")}/graphql`,
    wsConnectionParams: headers,
  });
  /** @type {string[]} */
  const examples = JSON.parse(element("examples").textContent);
  const defaultTabs = examples.map((query) => ({ query }));
  show("graphiql");
  ReactDOM.createRoot(element("graphiql")).render(React.createElement(GraphiQL, { fetcher, defaultTabs }));
}

element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  storeToken(/** @type {HTMLInputElement} */ (element("token")).value);
  location.reload();
});

// Opening a printed link over this page changes only the fragment, which loads nothing.
addEventListener("hashchange", () => {
  if (takeTokenFromAddress()) location.reload();
});

takeTokenFromAddress();
const token = storedToken();
if (!librariesLoaded()) show("unavailable");
else if (token) startGraphiQL(token);
else show("sign-in");
