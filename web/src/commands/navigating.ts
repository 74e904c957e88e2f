import {
  Command as CommandIcon,
  CornerLeftUp,
  FolderOpen,
  Keyboard,
  Magnet,
  Map as MapIcon,
  Maximize,
  PanelRight,
  Search,
  Settings2,
  SquareDashed,
  Table2,
  TriangleAlert,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import { camera } from "@/stores/camera";
import { openGraph, select, showOverlay, showPanel, useEditor } from "@/stores/editor";
import { usePreferences } from "@/stores/preferences";
import { useView } from "@/stores/view";
import type { Command } from "./command";
import {
  canOpen,
  leaveGraph,
  onlySelected,
  openNode,
  selectAll,
  selectedNodes,
  selectToward,
} from "./selection";

const MINIMAP_FROM = 20;

export const showsMinimap = (chosen: boolean | null, cards: number): boolean =>
  chosen ?? cards >= MINIMAP_FROM;

const isMinimapShown = () =>
  showsMinimap(usePreferences.getState().minimap, useView.getState().scene.cards.size);

function toward(word: string, x: number, y: number, extend = false): Command {
  return {
    title: `${extend ? "Also select" : "Select"} the next node ${word.toLowerCase()}`,
    keys: [`${extend ? "Mod+" : ""}Arrow${word}`],
    isKeyOnly: true,
    run: () => selectToward({ x, y }, { extend }),
  };
}

export const SELECTING = {
  find: {
    title: "Find a node…",
    icon: Search,
    keys: ["Mod+F", "/"],
    scope: "editor",
    run: () => showOverlay({ kind: "find" }),
  },
  selectAll: { title: "Select all", icon: SquareDashed, keys: ["Mod+A"], run: selectAll },
  selectNone: {
    title: "Select nothing",
    keys: ["Escape"],
    isKeyOnly: true,
    run: () => useEditor.setState({ selection: [], selectedWires: [], field: null }),
  },
  open: {
    title: "Open its graph",
    icon: FolderOpen,
    keys: ["O"],
    isEnabled: () =>
      onlySelected() !== undefined && selectedNodes().some(({ node }) => canOpen(node)),
    run: () => openNode(onlySelected() ?? ""),
  },
  leave: {
    title: "Go up to the outer graph",
    icon: CornerLeftUp,
    keys: ["U"],
    isEnabled: () => useEditor.getState().graphPath !== "",
    run: leaveGraph,
  },
  left: toward("Left", -1, 0),
  right: toward("Right", 1, 0),
  up: toward("Up", 0, -1),
  down: toward("Down", 0, 1),
  alsoLeft: toward("Left", -1, 0, true),
  alsoRight: toward("Right", 1, 0, true),
  alsoUp: toward("Up", 0, -1, true),
  alsoDown: toward("Down", 0, 1, true),
} satisfies Record<string, Command>;

export const VIEWING = {
  commands: {
    title: "All commands…",
    icon: CommandIcon,
    keys: ["Mod+K"],
    scope: "always",
    run: () => showOverlay({ kind: "commands" }),
  },
  shortcuts: {
    title: "Keyboard shortcuts",
    icon: Keyboard,
    keys: ["?"],
    scope: "editor",
    run: () => showOverlay({ kind: "shortcuts" }),
  },
  fit: { title: "Fit to view", icon: Maximize, keys: ["F"], run: () => camera()?.fit() },
  zoomIn: { title: "Zoom in", icon: ZoomIn, keys: ["+", "="], run: () => camera()?.zoomBy(1.25) },
  zoomOut: { title: "Zoom out", icon: ZoomOut, keys: ["-"], run: () => camera()?.zoomBy(0.8) },
  actualSize: { title: "Zoom to 100%", keys: ["0"], run: () => camera()?.resetZoom() },
  minimap: {
    title: "Minimap",
    icon: MapIcon,
    keys: ["M"],
    isChecked: isMinimapShown,
    run: () => usePreferences.setState({ minimap: !isMinimapShown() }),
  },
  snapping: {
    title: "Snapping",
    icon: Magnet,
    isChecked: () => usePreferences.getState().snapping,
    run: () => usePreferences.setState(({ snapping }) => ({ snapping: !snapping })),
  },
  settings: {
    title: "Workflow settings",
    icon: Settings2,
    run: () => {
      openGraph("");
      select([]);
      showPanel("node");
      useEditor.setState({ settingToFocus: [] });
    },
  },
  state: { title: "State fields", icon: Table2, keys: ["S"], run: () => showPanel("state") },
  problems: {
    title: "Problems",
    icon: TriangleAlert,
    keys: ["P"],
    isChecked: () => useEditor.getState().areProblemsOpen,
    run: () => useEditor.setState(({ areProblemsOpen }) => ({ areProblemsOpen: !areProblemsOpen })),
  },
  panel: {
    title: "Side panel",
    icon: PanelRight,
    keys: ["Mod+\\"],
    scope: "always",
    isChecked: () => useEditor.getState().isPanelOpen,
    run: () => useEditor.setState(({ isPanelOpen }) => ({ isPanelOpen: !isPanelOpen })),
  },
} satisfies Record<string, Command>;
