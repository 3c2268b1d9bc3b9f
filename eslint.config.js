import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "data/", "static/vendor/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
    },
  },
  {
    files: ["static/**"],
    languageOptions: {
      globals: {
        ...globals.browser,
        OpenSeadragon: "readonly",
        SwaggerUIBundle: "readonly",
        uPlot: "readonly",
      },
    },
  },
  { files: ["tests/**", "benchmarks/**"], languageOptions: { globals: globals.node } },
];
