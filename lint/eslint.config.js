const js = require("@eslint/js");

// Each of these would read a guest's text as markup.
const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "srcdoc"];

module.exports = [
  js.configs.recommended,
  {
    languageOptions: {
      ecmaVersion: 2022,
      sourceType: "script",
      globals: { document: "readonly", setTimeout: "readonly", clearTimeout: "readonly" },
    },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 100],
      "no-eval": "error",
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property }))],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
