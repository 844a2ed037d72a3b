import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // tsc finds undefined names, and knows the browser's and those of the neighbouring scripts.
    rules: { "no-undef": "off", "no-var": "error", "prefer-const": "error", "no-eval": "error", eqeqeq: "error" },
  },
  { files: ["src/**/*.js"], languageOptions: { sourceType: "script" } },
];
