// Run from the repository's root, so that it covers all the JavaScript.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { ignores: ["host/gateway/web/**"], languageOptions: { globals: globals.node } },
  // The tests hand functions to the page.
  { files: ["host/gateway/web/**", "tests/browser/**"], languageOptions: { globals: globals.browser } },
];
