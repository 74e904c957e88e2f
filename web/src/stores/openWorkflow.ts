/** Opening a workflow for editing: everything that runs for as long as it is open. */
import { watchWorkflow } from "@/api/socket";
import type { Workflow } from "@/api/types";
import { graphAt, holderNamed, savedWorkflowId, splitPath } from "@/model/graphs";
import { rectOf } from "@/model/scene";
import { startChecking } from "./check";
import {
  closeDocument,
  flushSave,
  keepLocally,
  openDocument,
  pullNewer,
  useDocument,
} from "./document";
import { resetEditor, useEditor } from "./editor";
import { usePreferences } from "./preferences";
import { forgetReferences } from "./references";
import { useRun } from "./run";
import { startView, useView } from "./view";

/** Removes deleted items from the selection and the breakpoints. */
function forgetDeleted(): void {
  const { scene, path, location } = useView.getState();
  const { selection, selectedWires, graphPath, breakpoints } = useEditor.getState();
  const { document } = useDocument.getState();
  if (!location || !document || path !== graphPath) return;
  const exists = (target: string) =>
    splitPath(target).some((id, index, ids) => {
      const graph = graphAt(document, ids.slice(0, index).join("/"));
      const node = graph && holderNamed(graph, id);
      return node && (index === ids.length - 1 || savedWorkflowId(node));
    });
  const cards = selection.filter((key) => rectOf(scene, key));
  const wires = selectedWires.filter((key) => scene.wires.has(key));
  const stops = breakpoints.filter(exists);
  if (cards.length < selection.length) useEditor.setState({ selection: cards });
  if (wires.length < selectedWires.length) useEditor.setState({ selectedWires: wires });
  if (stops.length < breakpoints.length) useEditor.setState({ breakpoints: stops });
}

function rememberBreakpoints(id: string): () => void {
  useEditor.setState({ breakpoints: usePreferences.getState().breakpoints[id] ?? [] });
  return useEditor.subscribe(({ breakpoints }, before) => {
    if (breakpoints === before.breakpoints) return;
    usePreferences.setState((old) => ({ breakpoints: { ...old.breakpoints, [id]: breakpoints } }));
    const known = new Set([...before.removedBreakpoints, ...before.breakpoints]);
    useEditor.setState({
      removedBreakpoints: [...known].filter((path) => !breakpoints.includes(path)),
    });
  });
}

/** The canvas shows the breakpoints of a paused run, wherever they were set. */
function showRunBreakpoints(): () => void {
  return useRun.subscribe(({ run }, before) => {
    if (run === before.run || run?.status !== "paused") return;
    const { breakpoints, removedBreakpoints } = useEditor.getState();
    const known = [...breakpoints, ...removedBreakpoints];
    const others = run.pause_before.filter((path) => !known.includes(path));
    if (others.length > 0) useEditor.setState({ breakpoints: [...breakpoints, ...others] });
  });
}

function followPage(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("beforeunload", (event) => keepLocally() || event.preventDefault(), { signal });
  document.addEventListener("visibilitychange", () => void flushSave(), { signal });
  addEventListener("focus", () => pullNewer(), { signal });
  return () => listening.abort();
}

/** Returns the function that closes it. */
export function openWorkflow(workflow: Workflow): () => void {
  openDocument(workflow);
  const stops = [
    rememberBreakpoints(workflow.id),
    showRunBreakpoints(),
    useView.subscribe(forgetDeleted),
    startChecking(),
    startView(),
    followPage(),
    watchWorkflow(workflow.id, pullNewer),
  ];
  return () => {
    stops.reverse().forEach((stop) => stop());
    closeDocument();
    forgetReferences();
    resetEditor();
  };
}
