import { t } from "@lingui/core/macro";
import { pythonLanguage } from "@codemirror/lang-python";
import { syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef } from "react";
import { highlighting, theme } from "./theme";
import styles from "./PythonView.module.css";

const SELECTED = Decoration.line({ attributes: { "data-selected": "" } });
const marks = new Compartment();

/** Replaces only the part of the text that differs, so that the scroll position is kept. */
function changeBetween(old: string, text: string) {
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  while (from + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

interface PythonViewProps {
  text: string;
  /** The lines to mark and to bring into view. */
  first?: number;
  last?: number;
  /** For an excerpt of a file: what it is, and the number of its first line. */
  label?: string;
  startsAt?: number;
}

export function PythonView({ text, first, last, label, startsAt = 1 }: PythonViewProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        pythonLanguage,
        syntaxHighlighting(highlighting),
        theme,
        lineNumbers({ formatNumber: (line) => String(line + startsAt - 1) }),
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({
          "aria-label": label ?? t`Exported Python`,
          tabindex: "0",
        }),
        marks.of([]),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, startsAt]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor) return;
    editor.dispatch({ changes: changeBetween(editor.state.doc.toString(), text) });
    const count = first && last ? last - first + 1 : 0;
    const starts = Array.from(
      { length: count },
      (_, index) => editor.state.doc.line((first ?? 1) + index).from,
    );
    const marked = Decoration.set(starts.map((start) => SELECTED.range(start)));
    const reveal = starts
      .slice(0, 1)
      .map((start) => EditorView.scrollIntoView(start, { y: "start", yMargin: 57, x: "end" }));
    editor.dispatch({ effects: [marks.reconfigure(EditorView.decorations.of(marked)), ...reveal] });
  }, [text, first, last, label, startsAt]);

  return <div ref={parent} className={styles.code} />;
}
