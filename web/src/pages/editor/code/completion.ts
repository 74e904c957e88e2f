import { t } from "@lingui/core/macro";
import type { Completion, CompletionContext, CompletionSource } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { CodeKind, ScopeName } from "./CodeInput";

const WORD = /[\p{XID_Continue}]*$/u;
const KEY_LOOKUP = /([\p{XID_Continue}]+)(?:\[-?\d+\])?(?:\[|\.get\()["'][\p{XID_Continue}]*$/u;
const FUNCTIONS = [
  "abs",
  "all",
  "any",
  "bool",
  "dict",
  "enumerate",
  "float",
  "int",
  "len",
  "list",
  "max",
  "min",
  "range",
  "round",
  "sorted",
  "str",
  "sum",
  "zip",
];

// eslint-disable-next-line lingui/no-unlocalized-strings -- Python's own names
const CONSTANTS = ["True", "False", "None"];
const builtIns = (): Completion[] => [
  ...FUNCTIONS.map((label) => ({ label, detail: t`function`, boost: -10 })),
  ...["json", "re", "math", "datetime"].map((label) => ({ label, detail: t`module`, boost: -10 })),
  ...CONSTANTS.map((label) => ({ label, boost: -10 })),
];

const RUN = "_run";

function optionFor({ name, detail, description }: ScopeName): Completion {
  return { label: name, detail, info: description, boost: name === RUN ? -5 : 10 };
}

function isInText(context: CompletionContext): boolean {
  const { name } = syntaxTree(context.state).resolveInner(context.pos, -1);
  return name === "String" || name === "Comment";
}

/** Completes fields: bare in expressions and `{{ }}`, and as `state["…"]` in code. */
export function completeNames(kind: CodeKind, names: () => readonly ScopeName[]): CompletionSource {
  return (context) => {
    const line = context.state.doc.lineAt(context.pos);
    const before = line.text.slice(0, context.pos - line.from);
    const word = WORD.exec(before)?.[0] ?? "";
    const from = context.pos - word.length;
    if (kind === "template" && before.lastIndexOf("{{") <= before.lastIndexOf("}}")) return null;

    const scope = [
      ...names(),
      { name: RUN, detail: t`this run`, keys: ["id", "thread", "starter", "starter_email"] },
    ];
    const owner = KEY_LOOKUP.exec(before)?.[1];
    if (kind === "code" && owner === "state") return { from, options: names().map(optionFor) };
    if (owner) {
      const keys = scope.find(({ name }) => name === owner)?.keys ?? [];
      return { from, options: keys.map((label) => ({ label })) };
    }

    const opensSlot = kind === "template" && /\{\{ ?$/.test(before.slice(0, from - line.from));
    const isAttribute = before[from - line.from - 1] === ".";
    if (isAttribute || isInText(context) || !(word || opensSlot || context.explicit)) return null;
    if (kind === "code") return { from, options: builtIns() };

    const isUnclosed = opensSlot && !/^[^{]*\}\}/.test(line.text.slice(before.length));
    const padding = before[from - line.from - 1] === "{" ? " " : "";
    const options = scope.map((entry) => ({
      ...optionFor(entry),
      ...(isUnclosed && { apply: `${padding}${entry.name} }}` }),
    }));
    return { from, options: word ? [...options, ...builtIns()] : options };
  };
}
