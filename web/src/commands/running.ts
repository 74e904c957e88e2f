import { msg } from "@lingui/core/macro";
import { ChartGantt, CircleDot, CircleOff, Play } from "lucide-react";
import { joinPath } from "@/model/graphs";
import { toggleBreakpoint, useEditor } from "@/stores/editor";
import { useRun } from "@/stores/run";
import { toggleTimeline } from "@/stores/runDock";
import { useView } from "@/stores/view";
import type { Command } from "./command";
import { requestRun } from "./requestRun";
import { selectedNodes } from "./selection";

export const RUNNING = {
  run: {
    title: msg`Run`,
    icon: Play,
    keys: ["Mod+Enter"],
    scope: "always",
    run: () => void requestRun(),
  },
  breakpoint: {
    title: msg`Toggle breakpoint`,
    icon: CircleDot,
    keys: ["B"],
    isEnabled: () => selectedNodes().length > 0 && !useView.getState().location?.isPlanned,
    run: () =>
      selectedNodes().forEach(({ key }) =>
        toggleBreakpoint(joinPath(useView.getState().path, key)),
      ),
  },
  clearBreakpoints: {
    title: msg`Remove all breakpoints`,
    icon: CircleOff,
    isEnabled: () => useEditor.getState().breakpoints.length > 0,
    run: () => useEditor.setState({ breakpoints: [] }),
  },
  timeline: {
    title: msg`Show or hide the timeline`,
    icon: ChartGantt,
    keys: ["L"],
    isEnabled: () => useRun.getState().runId !== null,
    run: toggleTimeline,
  },
} satisfies Record<string, Command>;
