import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  keymap,
  lineNumbers,
  MatchDecorator,
  tooltips,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type { CodeKind, ScopeName } from "./CodeInput";
import { completeNames } from "./completion";
import { highlighting, theme } from "./theme";

const slots = new MatchDecorator({
  regexp: /\{\{.*?\}\}(?!\})/g,
  decoration: Decoration.mark({ class: "cm-slot" }),
});

const markSlots = ViewPlugin.define(
  (view) => ({
    marks: slots.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = slots.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const python = [
  pythonLanguage,
  syntaxHighlighting(highlighting),
  bracketMatching(),
  closeBrackets(),
  keymap.of(closeBracketsKeymap),
];

const BY_KIND: Record<CodeKind, Extension> = {
  template: [markSlots, EditorView.lineWrapping],
  expression: [python, EditorView.lineWrapping],
  code: [python, lineNumbers(), indentUnit.of("    "), indentOnInput(), keymap.of([indentWithTab])],
};

// Mod-Enter runs the workflow, from inside a setting too.
const editingKeys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");

export function extensionsFor(kind: CodeKind, names: () => readonly ScopeName[]): Extension {
  const sources = [completeNames(kind, names), ...(kind === "code" ? [localCompletionSource] : [])];
  return [
    theme,
    history(),
    // Outside the panel, whose scrolling would clip the list.
    tooltips({ parent: document.body }),
    autocompletion({ override: sources, icons: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
    BY_KIND[kind],
    keymap.of([...editingKeys, ...historyKeymap]),
  ];
}
