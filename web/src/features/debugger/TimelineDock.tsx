import { lazy, Suspense } from "react";
import { useRun } from "@/stores/run";

const Dock = lazy(() => import("./Dock"));

export function TimelineDock() {
  const runId = useRun((state) => state.runId);
  return (
    runId && (
      <Suspense>
        <Dock key={runId} runId={runId} />
      </Suspense>
    )
  );
}
