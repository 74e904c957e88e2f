import { t } from "@lingui/core/macro";
import { CloudOff, Compass } from "lucide-react";
import { useEffect } from "react";
import { Redirect, Route, Router, Switch } from "wouter";
import { builds } from "@/api/people";
import { InvitationPage } from "@/pages/sign-in/InvitationPage";
import { SignInPage } from "@/pages/sign-in/SignInPage";
import { SignOnRefused } from "@/pages/sign-in/SignOnRefused";
import { startOutbox } from "@/stores/outbox";
import { useSession } from "@/stores/session";
import { baseOf, pagePath } from "@/stores/workspaceUrl";
import { EmptyState, LinkButton, Loading } from "@/ui";
import { preloadable } from "@/ui/preloadable";
import { NoRole } from "@/widgets/workspaces/NoRole";
import { Shell } from "./Shell";

const HomePage = preloadable(async () => (await import("@/pages/home/HomePage")).default);
const InboxPage = preloadable(async () => (await import("@/pages/inbox/InboxPage")).default);
const RunsPage = preloadable(async () => (await import("@/pages/runs/RunsPage")).default);
const ConnectionsPage = preloadable(
  async () => (await import("@/pages/connections/ConnectionsPage")).default,
);
const KnowledgePage = preloadable(
  async () => (await import("@/pages/knowledge/KnowledgePage")).default,
);
const PeoplePage = preloadable(async () => (await import("@/pages/people/PeoplePage")).default);
const AuditPage = preloadable(async () => (await import("@/pages/audit/AuditPage")).default);
const AccountPage = preloadable(async () => (await import("@/pages/account/AccountPage")).default);
const RunPage = preloadable(async () => (await import("@/pages/run/RunPage")).default);
const EditorPage = preloadable(async () => (await import("@/pages/editor/EditorPage")).EditorPage);

// The editor's script is fetched while the session is checked, or soon after the home page opens.
if (pagePath().startsWith("/workflows/")) EditorPage.preload();
else if (pagePath() === "/") setTimeout(EditorPage.preload, 1000);

export function App() {
  const status = useSession((state) => state.status);
  const role = useSession((state) => state.role);
  const invitation = useSession((state) => state.invitation);
  const signOnRefusal = useSession((state) => state.signOnRefusal);
  const online = useSession((state) => state.online);
  const canSave = status === "signed-in" && builds(role);
  const workspace = useSession((state) => state.workspace);
  useEffect(() => (canSave ? startOutbox() : undefined), [canSave]);
  if (signOnRefusal) return <SignOnRefused message={signOnRefusal} />;
  if (status === "checking")
    return online ? <Loading /> : <EmptyState icon={CloudOff} title={t`Waiting for the server`} />;
  if (invitation) return <InvitationPage key={invitation} code={invitation} />;
  if (status === "signed-out") return <SignInPage />;
  return <Router base={baseOf(workspace)}>{builds(role) ? <BuilderApp /> : <InboxApp />}</Router>;
}

function BuilderApp() {
  return (
    <Switch>
      <Route path="/workflows/:id">{({ id }) => <EditorPage key={id} workflowId={id} />}</Route>
      <Route>
        <Shell>
          <Pages />
        </Shell>
      </Route>
    </Switch>
  );
}

/** For approvers and members, and for somebody who has no role in the page's workspace. */
function InboxApp() {
  const hasRole = useSession((state) => state.role !== null);
  return (
    <Shell>
      <Switch>
        {hasRole && <Route path="/inbox/:id?">{({ id }) => <InboxPage approvalId={id} />}</Route>}
        <Route path="/account">
          <AccountPage />
        </Route>
        {hasRole ? <Redirect to="/inbox" replace /> : <NoRole />}
      </Switch>
    </Shell>
  );
}

function Pages() {
  const isAdmin = useSession((state) => state.role === "admin");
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
      <Route path="/knowledge/:name?">{({ name }) => <KnowledgePage name={name} />}</Route>
      <Route path="/connections">
        <ConnectionsPage />
      </Route>
      {isAdmin && (
        <Route path="/people">
          <PeoplePage />
        </Route>
      )}
      {isAdmin && (
        <Route path="/audit">
          <AuditPage />
        </Route>
      )}
      <Route path="/account">
        <AccountPage />
      </Route>
      <Route>
        <EmptyState
          icon={Compass}
          title={t`This page doesn’t exist`}
          action={<LinkButton href="/">{t`Go to the workflows`}</LinkButton>}
        />
      </Route>
    </Switch>
  );
}
