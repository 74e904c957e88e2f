import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const DIRECTION = "Imports run one way: app > features > commands > stores > (model | api).";
const REACT_FLOW = { regex: "^@xyflow/", message: "Only features/canvas imports React Flow." };

const layers = (names) => `^(@/|(\\.\\./)+)(${names.join("|")})(/|$)`;

/** Bars `folder` from importing `barred` at all, and `typesOnly` for anything but types. */
function layer(folder, { barred = [], typesOnly = [], reactFlow = false }) {
  const patterns = [
    barred.length > 0 && { regex: layers(barred), message: DIRECTION },
    typesOnly.length > 0 && {
      regex: layers(typesOnly),
      message: DIRECTION,
      allowTypeImports: true,
    },
    !reactFlow && REACT_FLOW,
  ].filter(Boolean);
  return {
    files: [`src/${folder}/**`],
    rules: { "no-restricted-imports": ["error", { patterns }] },
  };
}

const aboveData = ["app", "features", "commands", "stores"];

export default defineConfig(
  { ignores: ["src/api/schema.d.ts"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked, hooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true } },
  },
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  layer("app", {}),
  layer("features", { barred: ["app"] }),
  layer("features/canvas", { barred: ["app"], reactFlow: true }),
  layer("commands", { barred: ["app", "features"] }),
  layer("stores", { barred: ["app", "features", "commands", "ui"] }),
  layer("model", { barred: [...aboveData, "ui"], typesOnly: ["api"] }),
  layer("api", { barred: [...aboveData, "ui"], typesOnly: ["model"] }),
  layer("ui", { barred: aboveData, typesOnly: ["api"] }),
);
