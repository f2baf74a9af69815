import js from "@eslint/js";
import globals from "globals";

const pages = ["internal/playground/static/**", "admin/**"];

export default [
  // The TypeScript client is linted in its own folder, with its own packages.
  { ignores: ["satchel-data/", "examples/typescript-client/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: use textContent or append.",
        })),
      ],
    },
  },
  { ignores: pages, languageOptions: { globals: globals.nodeBuiltin } },
  // Browser tests and benchmarks hold functions that run in the page.
  { files: [...pages, "e2e/**", "bench/dashboard/**"], languageOptions: { globals: globals.browser } },
];
