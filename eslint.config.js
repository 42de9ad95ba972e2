import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const forbid = (files, pattern) => ({
  files: [files],
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns: [pattern] }] },
});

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
  // The page knows a worker by its types alone, and a worker knows nothing of the page.
  forbid("web/**", { regex: "/worker/[^?]*$", allowTypeImports: true }),
  forbid("{wasm,worker}/**", { regex: "/web/" }),
);
