import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["static/katex", "static/codemirror"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error", "no-shadow": "error" } },
  // Lab browsers are old: this is the syntax that came with script modules.
  { files: ["static/scripts/*.js"], languageOptions: { ecmaVersion: 2017, globals: globals.browser } },
  { files: ["editor/*.js"], languageOptions: { globals: globals.browser } },
];
