import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createNodeResolver, importX } from "eslint-plugin-import-x";

const root = import.meta.dirname;

const foldersIn = (parent) =>
  readdirSync(join(root, parent), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);

// A folder imports only from the folders after it. Folders joined by "|" don't import each other.
const ORDER = {
  src: "app > pages > widgets > commands > stores | ui > model > api > json > messages",
  "src/pages": foldersIn("src/pages").join(" | "),
  "src/pages/editor": `
    publish | inspector | chat | export | overlays
    > canvas | run | tests | frame
    > palette | state
    > project
    > schema-builder
    > forms
    > code | controls | diagnostics | node-types | search`,
  "src/widgets": `
    run > debugger > steps > approvals | knowledge | workspaces > accounts | connections | drafts | effects | hold`,
};

function zones(parent, order) {
  const levels = order.split(">").map((level) => level.split("|").map((name) => name.trim()));
  const unlisted = foldersIn(parent).find((name) => !levels.flat().includes(name));
  if (unlisted) throw new Error(`Add ${parent}/${unlisted} to the order in eslint.imports.js.`);
  return levels.flatMap((level, index) =>
    level.map((name) => ({
      target: `${parent}/${name}`,
      from: parent,
      except: [name, ...levels.slice(index + 1).flat()],
      message: `See the order of the folders of ${parent} in eslint.imports.js.`,
    })),
  );
}

const REACT_FLOW = { regex: "^@xyflow/", message: "Only pages/editor/canvas imports React Flow." };
const API_CALLS = {
  regex: "^(@|\\.\\.)/api(/|$)",
  allowTypeImports: true,
  message: "This folder makes no requests. It may import only the API's types.",
};

export default [
  {
    files: ["src/**/*.{ts,tsx}"],
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/resolver-next": [
        createNodeResolver({
          extensions: [".ts", ".tsx", ".d.ts"],
          alias: { "@": [join(root, "src")] },
        }),
      ],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/no-restricted-paths": [
        "error",
        {
          basePath: root,
          zones: [
            ...Object.entries(ORDER).flatMap(([parent, order]) => zones(parent, order)),
            { target: "src/ui/*.{ts,tsx}", from: "src/ui/values" },
          ],
        },
      ],
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/pages/editor/canvas/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [REACT_FLOW] }] },
  },
  {
    files: ["src/{model,ui}/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [REACT_FLOW, API_CALLS] }] },
  },
];
