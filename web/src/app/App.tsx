import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { SignInPage } from "@/features/sign-in/SignInPage";
import { useSession } from "@/stores/session";
import { EmptyState, LinkButton, Loading } from "@/ui";
import { Shell } from "./Shell";

const HomePage = lazy(() => import("@/features/home/HomePage"));
const InboxPage = lazy(() => import("@/features/approvals/InboxPage"));
const RunsPage = lazy(() => import("@/features/runs/RunsPage"));
const ConnectionsPage = lazy(() => import("@/features/connections/ConnectionsPage"));
const RunPage = lazy(() => import("./RunPage"));
const EditorPage = lazy(async () => ({ default: (await import("./EditorPage")).EditorPage }));

export function App() {
  const status = useSession((state) => state.status);
  if (status === "checking") return <Loading />;
  if (status === "signed-out") return <SignInPage />;
  return (
    <Switch>
      <Route path="/workflows/:id">
        {({ id }) => (
          <Suspense fallback={<Loading />}>
            <EditorPage key={id} workflowId={id} />
          </Suspense>
        )}
      </Route>
      <Route>
        <Shell>
          <Suspense fallback={<Loading />}>
            <Pages />
          </Suspense>
        </Shell>
      </Route>
    </Switch>
  );
}

function Pages() {
  return (
    <Switch>
      <Route path="/">
        <HomePage />
      </Route>
      <Route path="/inbox/:id?">{({ id }) => <InboxPage approvalId={id} />}</Route>
      <Route path="/runs">
        <RunsPage />
      </Route>
      <Route path="/runs/:id">{({ id }) => <RunPage runId={id} />}</Route>
      <Route path="/connections">
        <ConnectionsPage />
      </Route>
      <Route>
        <EmptyState
          icon={Compass}
          title="There is no page here"
          action={<LinkButton href="/">Go to the workflows</LinkButton>}
        />
      </Route>
    </Switch>
  );
}
