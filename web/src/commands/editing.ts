import type { MessageDescriptor } from "@lingui/core";
import { msg } from "@lingui/core/macro";
import {
  Boxes,
  ClipboardPaste,
  Copy,
  CopyPlus,
  Footprints,
  LogOut,
  Pencil,
  Plus,
  Redo2,
  Save,
  Scissors,
  Spline,
  Split,
  StickyNote,
  Trash2,
  Undo2,
  Ungroup,
  Unlink,
  WandSparkles,
} from "lucide-react";
import { branchModeOf, isEnd, type BranchMode } from "@/model/document";
import { wrapperType } from "@/stores/catalog";
import { flushSave, redo, undo, useDocument } from "@/stores/document";
import { showOverlay, useEditor } from "@/stores/editor";
import { hasEditsUnderWay, withdrawEdits } from "@/stores/serverEdits";
import { useView } from "@/stores/view";
import { addExit, addNote, defaultPlacement } from "./add";
import { duplicateSelection, pasteText, selectionAsText, withClipboard } from "./clipboard";
import type { Command } from "./command";
import { canEdit } from "./edit";
import { switchBranches } from "./refactor";
import {
  canUngroup,
  deleteSelection,
  editSelected,
  groupSelection,
  hasCopyable,
  nudgeSelection,
  onlySelected,
  selectedNodes,
  tidy,
  ungroupSelection,
} from "./selection";

const hasSteps = (side: "past" | "future") => () =>
  canEdit() && Boolean(useDocument.getState().history?.[side].length);
const canChangeNodes = () => canEdit() && selectedNodes().length > 0;

/** Only a subgraph can have named exits. A map always leaves by the same port. */
export function canAddExit(): boolean {
  const holder = useView.getState().location?.trail.at(-1);
  return canEdit() && holder !== undefined && holder.type === wrapperType()?.type;
}

function nudge(title: MessageDescriptor, key: string, x: number, y: number): Command {
  return {
    title,
    keys: [`Shift+${key}`],
    isKeyOnly: true,
    isEnabled: canEdit,
    run: () => nudgeSelection({ x, y }),
  };
}

function switchTo(mode: BranchMode): Pick<Command, "isEnabled" | "run"> {
  const isEnabled = () => {
    const { document } = useDocument.getState();
    return canEdit() && Boolean(document && branchModeOf(document) !== mode);
  };
  return { isEnabled, run: () => void switchBranches(mode) };
}

export const EDITING = {
  add: {
    title: msg`Add a node…`,
    icon: Plus,
    keys: ["A"],
    isEnabled: canEdit,
    run: () => showOverlay({ kind: "add", placement: defaultPlacement() }),
  },
  addNote: {
    title: msg`Add a note`,
    icon: StickyNote,
    keys: ["N"],
    isEnabled: canEdit,
    run: () => addNote(),
  },
  makeIndependent: {
    title: msg`Make branches independent`,
    icon: Split,
    ...switchTo("independent"),
  },
  runInLockstep: {
    title: msg`Run branches in lockstep`,
    icon: Footprints,
    ...switchTo("lockstep"),
  },
  addExit: {
    title: msg`Add a named exit`,
    icon: LogOut,
    isEnabled: canAddExit,
    run: () => addExit(defaultPlacement()),
  },
  edit: {
    title: msg`Edit settings`,
    icon: Pencil,
    keys: ["Enter"],
    isEnabled: () => onlySelected() !== undefined,
    run: editSelected,
  },
  connect: {
    title: msg`Connect to…`,
    icon: Spline,
    keys: ["C"],
    isEnabled: () => {
      const card = useView.getState().scene.cards.get(onlySelected() ?? "");
      return canEdit() && card !== undefined && card.kind !== "missing" && !isEnd(card.key);
    },
    run: () => showOverlay({ kind: "connect", source: onlySelected() ?? "" }),
  },
  undo: {
    title: msg`Undo`,
    icon: Undo2,
    keys: ["Mod+Z"],
    scope: "editor",
    isEnabled: () => hasEditsUnderWay() || hasSteps("past")(),
    // The user's last edit may still be with the server.
    run: () => (hasEditsUnderWay() ? withdrawEdits() : undo()),
  },
  redo: {
    title: msg`Redo`,
    icon: Redo2,
    keys: ["Mod+Shift+Z", "Mod+Y"],
    scope: "editor",
    isEnabled: hasSteps("future"),
    run: redo,
  },
  copy: {
    title: msg`Copy`,
    icon: Copy,
    keys: ["Mod+C"],
    scope: "clipboard",
    isEnabled: hasCopyable,
    run: () => void withClipboard((clipboard) => clipboard.writeText(selectionAsText())),
  },
  cut: {
    title: msg`Cut`,
    icon: Scissors,
    keys: ["Mod+X"],
    scope: "clipboard",
    isEnabled: () => canEdit() && hasCopyable(),
    run: () =>
      void withClipboard((clipboard) =>
        clipboard.writeText(selectionAsText()).then(() => deleteSelection()),
      ),
  },
  paste: {
    title: msg`Paste`,
    icon: ClipboardPaste,
    keys: ["Mod+V"],
    scope: "clipboard",
    isEnabled: canEdit,
    run: () => void withClipboard((clipboard) => clipboard.readText().then(pasteText)),
  },
  duplicate: {
    title: msg`Duplicate`,
    icon: CopyPlus,
    keys: ["Mod+D"],
    isEnabled: () => canEdit() && hasCopyable(),
    run: duplicateSelection,
  },
  delete: {
    title: msg`Delete`,
    icon: Trash2,
    keys: ["Delete", "Backspace"],
    isEnabled: () => {
      const { selection, selectedWires } = useEditor.getState();
      return canEdit() && selection.length + selectedWires.length > 0;
    },
    run: () => deleteSelection(),
  },
  deleteAndReconnect: {
    title: msg`Delete and reconnect`,
    icon: Unlink,
    keys: ["Shift+Delete", "Shift+Backspace"],
    isEnabled: canChangeNodes,
    run: () => deleteSelection({ reconnect: true }),
  },
  group: {
    title: msg`Turn into a subgraph`,
    icon: Boxes,
    keys: ["Mod+G"],
    isEnabled: canChangeNodes,
    run: groupSelection,
  },
  ungroup: {
    title: msg`Ungroup`,
    icon: Ungroup,
    keys: ["Mod+Shift+G"],
    isEnabled: () => canEdit() && canUngroup(),
    run: ungroupSelection,
  },
  tidy: { title: msg`Tidy up`, icon: WandSparkles, keys: ["T"], isEnabled: canEdit, run: tidy },
  save: {
    title: msg`Save now`,
    icon: Save,
    keys: ["Mod+S"],
    scope: "always",
    run: () => void flushSave(),
  },
  moveLeft: nudge(msg`Move the selection left`, "ArrowLeft", -1, 0),
  moveRight: nudge(msg`Move the selection right`, "ArrowRight", 1, 0),
  moveUp: nudge(msg`Move the selection up`, "ArrowUp", 0, -1),
  moveDown: nudge(msg`Move the selection down`, "ArrowDown", 0, 1),
} satisfies Record<string, Command>;
