import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["build", "dist", "**/*.cjs"]),
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ["{scripts,wasm,web,worker}/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // A patient's variants must never reach a log.
  { files: ["{wasm,web,worker}/**"], rules: { "no-console": "error" } },
);
