import js from "@eslint/js";
import globals from "globals";

/** What the model may use of the platform: these are in Node too. */
const DECODING = { atob: "readonly", Blob: "readonly", DecompressionStream: "readonly", Response: "readonly", URLSearchParams: "readonly" };

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["converters/html/page/{app,views/*}.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["converters/html/page/model/*.js"],
    languageOptions: { globals: DECODING },
    rules: { "no-restricted-imports": ["error", { patterns: ["../*"] }] },
  },
  { files: ["tests/**/*.{js,mjs}"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
