// For the scripts that the binary carries. They run under node, and some are joined to others, so names are not checked.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  { rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] } },
  { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
];
