import { useEffect, useLayoutEffect } from "react";
import { useSearchParams } from "wouter";
import { showPanel } from "@/stores/editor";
import { openRun } from "@/stores/run";

/** Keeps the run store on `runId` for as long as the caller is mounted. */
export function useOpenRun(runId: string | null): void {
  useLayoutEffect(() => {
    openRun(runId);
    return () => openRun(null);
  }, [runId]);
}

/** Follows `?run=ID`, and opens the tab that `?panel=` asks for. */
export function useRunInUrl(): void {
  const [params] = useSearchParams();
  const runId = params.get("run");
  const panel = params.get("panel");
  useOpenRun(runId);
  useEffect(() => {
    if (panel === "chat" || panel === "tests") showPanel(panel);
    else if (panel === "run" || runId) showPanel("run");
  }, [panel, runId]);
}
