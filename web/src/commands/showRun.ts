import { navigate } from "wouter/use-browser-location";
import { useEditor } from "@/stores/editor";
import { useSession } from "@/stores/session";
import { baseOf, pagePath } from "@/stores/workspaceUrl";

/** Opens a run on the current page, or closes it. The run's id goes in the URL, so a reload keeps it. */
export function showRun(runId: string | null): void {
  if (!pagePath().startsWith("/workflows/"))
    return navigate(baseOf(useSession.getState().workspace) + (runId ? `/runs/${runId}` : "/runs"));
  const panel = useEditor.getState().panel === "chat" ? "chat" : "run";
  navigate(`${location.pathname}?${new URLSearchParams({ panel, ...(runId && { run: runId }) })}`, {
    replace: true,
  });
}
