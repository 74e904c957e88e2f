import { msg, t } from "@lingui/core/macro";
import { NodeResizeControl, type NodeProps, type ResizeParams } from "@xyflow/react";
import { memo, useEffect, useRef } from "react";
import { editGraph } from "@/commands/edit";
import type { Note } from "@/model/document";
import { snap } from "@/model/geometry";
import { graphAt } from "@/model/graphs";
import { useDocument } from "@/stores/document";
import { useEditor } from "@/stores/editor";
import type { NoteNode } from "./elements";
import { useGesture } from "./gesture";
import styles from "./StickyNote.module.css";
import { finishGesture } from "./useDragging";

const COLOURS = { yellow: msg`yellow`, blue: msg`blue`, green: msg`green`, pink: msg`pink` };

/** Uncontrolled: React Flow applies changes with a delay, which would move the caret. */
function NoteEditor({ note, onChange }: { note: Note; onChange: (text: string) => void }) {
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const textarea = box.current!;
    textarea.focus({ preventScroll: true });
    textarea.setSelectionRange(textarea.value.length, textarea.value.length);
    // With the old text, the next key would overwrite a save made elsewhere.
    return useDocument.subscribe(({ document }) => {
      const graph = document && graphAt(document, useEditor.getState().graphPath);
      const text = graph?.notes?.find(({ id }) => id === note.id)?.text;
      if (text !== undefined && text !== textarea.value) textarea.value = text;
    });
  }, [note.id]);
  return (
    <textarea
      ref={box}
      className="nodrag nowheel nopan"
      aria-label={t`Note`}
      placeholder={t`Write a note…`}
      defaultValue={note.text}
      onChange={({ target }) => onChange(target.value)}
      onBlur={() => document.hasFocus() && useEditor.setState({ noteToEdit: null })}
    />
  );
}

export const StickyNote = memo(function StickyNote({
  data: { item },
  selected,
  draggable,
}: NodeProps<NoteNode>) {
  const { key, note, rect } = item;
  const isEditing = useEditor((state) => state.noteToEdit === key) && draggable;
  const change = (changes: Partial<Note>, group?: string) =>
    editGraph(
      (graph) => Object.assign(graph.notes?.find(({ id }) => id === note.id) ?? {}, changes),
      group,
    );
  const resize = (_: unknown, { width, height }: ResizeParams) =>
    useGesture.setState({
      rects: new Map([[key, { ...rect, width: snap(width), height: snap(height) }]]),
    });

  return (
    <div className={styles.note} data-colour={note.color}>
      {isEditing ? (
        <NoteEditor note={note} onChange={(text) => change({ text }, key)} />
      ) : (
        <p data-empty={!note.text || undefined}>{note.text || t`Double-click to write.`}</p>
      )}
      {selected && draggable && (
        <>
          <div
            className={`${styles.colours} nodrag`}
            role="group"
            aria-label={t`Colour of the note`}
          >
            {Object.entries(COLOURS).map(([color, label]) => (
              <button
                key={color}
                type="button"
                data-colour={color}
                aria-label={t(label)}
                aria-pressed={(note.color ?? "yellow") === color}
                onClick={() => change({ color })}
              />
            ))}
          </div>
          <NodeResizeControl
            className={styles.grip}
            minWidth={120}
            minHeight={56}
            onResize={resize}
            onResizeEnd={finishGesture}
          />
        </>
      )}
    </div>
  );
});
