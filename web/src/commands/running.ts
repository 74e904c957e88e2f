import { ChartGantt, CircleDot, CircleOff, Download, Play } from "lucide-react";
import { api } from "@/api";
import { joinPath } from "@/model/graphs";
import { flushSave, useDocument } from "@/stores/document";
import { toggleBreakpoint, useEditor } from "@/stores/editor";
import { useRun } from "@/stores/run";
import { toggleTimeline } from "@/stores/runDock";
import { useView } from "@/stores/view";
import { toast } from "@/ui/Toast";
import type { Command } from "./command";
import { requestRun } from "./requestRun";
import { selectedNodes } from "./selection";

async function exportFile(): Promise<void> {
  if (!(await flushSave()))
    return toast("The latest edits aren’t saved, so nothing was exported.", { tone: "danger" });
  const link = Object.assign(document.createElement("a"), { download: "" });
  link.href = api.exportUrl(useDocument.getState().id ?? "");
  link.click();
}

export const RUNNING = {
  run: {
    title: "Run",
    icon: Play,
    keys: ["Mod+Enter"],
    scope: "always",
    run: () => void requestRun(),
  },
  breakpoint: {
    title: "Toggle breakpoint",
    icon: CircleDot,
    keys: ["B"],
    isEnabled: () => selectedNodes().length > 0,
    run: () =>
      selectedNodes().forEach(({ key }) =>
        toggleBreakpoint(joinPath(useView.getState().path, key)),
      ),
  },
  clearBreakpoints: {
    title: "Remove all breakpoints",
    icon: CircleOff,
    isEnabled: () => useEditor.getState().breakpoints.length > 0,
    run: () => useEditor.setState({ breakpoints: [] }),
  },
  timeline: {
    title: "Show or hide the timeline",
    icon: ChartGantt,
    keys: ["L"],
    isEnabled: () => useRun.getState().runId !== null,
    run: toggleTimeline,
  },
  export: { title: "Export as JSON", icon: Download, run: () => void exportFile() },
} satisfies Record<string, Command>;
