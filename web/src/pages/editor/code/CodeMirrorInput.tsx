import { Annotation, Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef } from "react";
import { isJustReceived } from "@/stores/document";
import type { CodeInputProps } from "./CodeInput";
import { extensionsFor } from "./extensions";

const fromProps = Annotation.define<boolean>();
const settings = new Compartment();

export default function CodeMirrorInput(props: CodeInputProps) {
  const { kind, label, value, placeholder = "", readOnly = false, invalid = false } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useEffectEvent(() => props);

  useLayoutEffect(() => {
    const reportEdits = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const isEcho = transactions.some((transaction) => transaction.annotation(fromProps));
      if (docChanged && !isEcho) latest().onChange(state.doc.toString());
    });
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest().value,
      extensions: [extensionsFor(kind, () => latest().names), settings.of([]), reportEdits],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [kind]);

  useLayoutEffect(() => {
    const attributes = { "aria-label": label, "aria-invalid": String(invalid), tabindex: "0" };
    view.current?.dispatch({
      effects: settings.reconfigure([
        EditorView.contentAttributes.of(attributes),
        EditorState.readOnly.of(readOnly),
        placeholder ? showPlaceholder(placeholder) : [],
      ]),
    });
  }, [kind, label, placeholder, readOnly, invalid]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    // Replacing text ends an input method's composition. But old text would overwrite a newer save.
    if (editor.composing && !isJustReceived()) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      annotations: [fromProps.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value]);

  return <div ref={parent} />;
}
