import { t } from "@lingui/core/macro";
import { create } from "zustand";
import { api, ApiError } from "@/api";
import { sessionEvents, bindToAccount, bindToWorkspace } from "@/api/client";
import type { Refusal } from "@/api/errors";
import { accountQuery, type Account, type Role } from "@/api/people";
import { queryClient, refresh } from "@/api/queries";
import { RETURN_PAGE, singleSignOn } from "@/api/singleSignOn";
import { connectSocket, disconnectSocket, onLink, watchInbox } from "@/api/socket";
import { workspaces, workspacesQuery } from "@/api/workspaces";
import { nameInUrl, workspaceInUrl } from "./workspaceUrl";

interface SessionState {
  status: "checking" | "signed-in" | "signed-out";
  /** The account that is signed in, or last was. A page belongs to one account until it is reloaded. */
  id: string | null;
  name: string | null;
  /** The id of the page's workspace. It too stays until the page is reloaded. */
  workspace: string;
  /** The role in that workspace, or null if the account has none there. */
  role: Role | null;
  /** Whether anybody on this server has a password. */
  hasPasswords: boolean;
  hasSingleSignOn: boolean;
  /** Why the server refused the identity provider's answer that opened the page. */
  signOnRefusal: string | null;
  /** Whether the page was opened by a sign-in link that the server refused. */
  linkRefused: boolean;
  /** The code of the invitation whose link opened the page. */
  invitation: string | null;
  online: boolean;
  pendingApprovals: number;
  /** The same count for each other workspace that has any. */
  pendingElsewhere: Record<string, number>;
}

const RETRY_MS = 2000;

/** Tells the browser's other tabs that their cookie has changed. */
const tabs = new BroadcastChannel("graphwright.session");

export const useSession = create<SessionState>(() => ({
  status: "checking",
  id: null,
  name: null,
  workspace: "",
  role: null,
  hasPasswords: false,
  hasSingleSignOn: false,
  signOnRefusal: null,
  linkRefused: false,
  invitation: null,
  online: true,
  pendingApprovals: 0,
  pendingElsewhere: {},
}));

/** The storage key for something that only the page's account may see. */
export function privateKey(...parts: string[]): string {
  const { id } = useSession.getState();
  if (id === null) throw new Error(t`Nobody has signed in on this page.`);
  return ["graphwright", id, ...parts].map(encodeURIComponent).join("/");
}

function bindPage(account: string, workspace: string): void {
  bindToAccount(account);
  bindToWorkspace(workspace);
  nameInUrl(workspace);
  watchInbox(workspace, ({ pending, elsewhere = {} }) => {
    useSession.setState({ pendingApprovals: pending, pendingElsewhere: elsewhere });
    refresh("approvals");
    void queryClient.invalidateQueries(accountQuery); // Its groups decide what it may answer.
  });
}

async function enter({ id, name }: Account): Promise<void> {
  const own = await workspaces.list();
  const workspace = useSession.getState().workspace || (await workspaceInUrl(own));
  const role = own.find((each) => each.id === workspace)?.role ?? null;
  const last = useSession.getState();
  if (last.id !== null && (last.id !== id || last.role !== role)) {
    // Reload, so that the page holds no data of the previous account.
    useSession.setState({ status: "checking" });
    location.reload();
    return;
  }
  if (last.id === null) bindPage(id, workspace);
  queryClient.setQueryData(workspacesQuery.queryKey, own);
  useSession.setState({ status: "signed-in", id, name, workspace, role, linkRefused: false });
  connectSocket();
}

function leave(refusal?: Refusal): void {
  useSession.setState((last) => ({
    status: "signed-out",
    hasPasswords: refusal?.passwords ?? last.hasPasswords,
    hasSingleSignOn: refusal?.single_sign_on ?? last.hasSingleSignOn,
  }));
  disconnectSocket();
}

export async function signIn(proof: Parameters<typeof api.signIn>[0]): Promise<void> {
  await api.signIn(proof);
  disconnectSocket();
  tabs.postMessage("signed-in");
  if (proof.invitation) closeInvitation();
  await checkSession();
}

export async function signOut(): Promise<void> {
  await api.signOut();
  tabs.postMessage("signed-out");
  // The 401 response says which sign-in form to show.
  await api.account().catch(() => leave());
  queryClient.clear();
}

export function closeInvitation(): void {
  history.replaceState(null, "", location.pathname + location.search);
  useSession.setState({ invitation: null });
}

async function checkSession(): Promise<void> {
  try {
    await enter(await api.account());
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return;
    // Stay signed in while the server can't be reached, so that unsaved edits stay on screen.
    if (useSession.getState().id === null) useSession.setState({ online: false });
    setTimeout(() => void checkSession(), RETRY_MS);
  }
}

export function signInCode(link: string): string | null {
  return /#signin=([^&\s]+)/.exec(link)?.[1] ?? null;
}

async function followLink(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const code = fragment.get("invitation");
  if (code) useSession.setState({ invitation: code });
  const token = signInCode(location.hash);
  if (token) {
    history.replaceState(null, "", location.pathname + location.search);
    await api.signIn({ token }).then(
      () => tabs.postMessage("signed-in"),
      () => useSession.setState({ linkRefused: true }),
    );
  }
  await checkSession();
}

async function finishSignOn(): Promise<void> {
  const answer = location.search;
  history.replaceState(null, "", RETURN_PAGE);
  try {
    const { url } = await singleSignOn.finish(answer);
    tabs.postMessage("signed-in");
    location.replace(url);
  } catch (error) {
    useSession.setState({ signOnRefusal: (error as Error).message });
  }
}

export function startSession(): void {
  if (location.pathname === RETURN_PAGE) return void finishSignOn();
  sessionEvents.addEventListener("signed-out", (event) =>
    leave((event as CustomEvent<Refusal | undefined>).detail),
  );
  tabs.onmessage = () => void checkSession();
  // Pasting the link into a tab that is already open changes only the fragment.
  addEventListener("hashchange", () => void followLink());
  onLink((link) => {
    const wasOnline = useSession.getState().online;
    useSession.setState({ online: link === "up" });
    if (link === "up" && !wasOnline) void queryClient.invalidateQueries();
    if (link === "refused") setTimeout(() => void checkSession(), wasOnline ? 0 : RETRY_MS);
  });
  void followLink();
}
