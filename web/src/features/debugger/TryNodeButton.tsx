import { FlaskConical } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Button } from "@/ui";
import type { TryTarget } from "./TryDialog";

const TryDialog = lazy(() => import("./TryDialog"));

export function TryNodeButton(target: TryTarget) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        size="sm"
        icon={FlaskConical}
        title="Run this node alone, on the state of a past step"
        onClick={() => setOpen(true)}
      >
        Try
      </Button>
      {open && (
        <Suspense>
          <TryDialog {...target} onClose={() => setOpen(false)} />
        </Suspense>
      )}
    </>
  );
}
