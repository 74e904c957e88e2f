import { create } from "zustand";
import { api, ApiError } from "@/api";
import { sessionEvents } from "@/api/client";
import { queryClient, refresh } from "@/api/queries";
import { connectSocket, disconnectSocket, onLink, watchInbox } from "@/api/socket";

interface SessionState {
  status: "checking" | "signed-in" | "signed-out";
  name: string | null;
  /** Whether the page was opened by a sign-in link that the server turned down. */
  linkRefused: boolean;
  online: boolean;
  pendingApprovals: number;
}

const RETRY_MS = 2000;

export const useSession = create<SessionState>(() => ({
  status: "checking",
  name: null,
  linkRefused: false,
  online: true,
  pendingApprovals: 0,
}));

function enter(name: string | null): void {
  useSession.setState({ status: "signed-in", name, linkRefused: false });
  connectSocket();
}

function leave(): void {
  useSession.setState({ status: "signed-out", name: null });
  disconnectSocket();
}

export async function signIn(token: string): Promise<void> {
  await api.signIn(token);
  enter((await api.session()).name);
}

export async function signOut(): Promise<void> {
  await api.signOut();
  leave();
  queryClient.clear();
  sessionStorage.clear();
}

async function checkSession(): Promise<void> {
  try {
    enter((await api.session()).name);
  } catch (error) {
    // A server that is away has refused nobody, and unsaved edits must stay within reach.
    if (!(error instanceof ApiError && error.status === 401)) enter(null);
  }
}

export function signInCode(link: string): string | null {
  return /#signin=([^&\s]+)/.exec(link)?.[1] ?? null;
}

async function followLink(): Promise<void> {
  const code = signInCode(location.hash);
  if (code) {
    history.replaceState(null, "", location.pathname + location.search);
    await api.signIn(code).catch(() => useSession.setState({ linkRefused: true }));
  }
  await checkSession();
}

export function startSession(): void {
  sessionEvents.addEventListener("signed-out", leave);
  // Pasting the link into a tab that is already open changes only the fragment.
  addEventListener("hashchange", () => void followLink());
  onLink((link) => {
    const wasOnline = useSession.getState().online;
    useSession.setState({ online: link === "up" });
    if (link === "up" && !wasOnline) void queryClient.invalidateQueries();
    if (link === "refused") setTimeout(() => void checkSession(), RETRY_MS);
  });
  watchInbox((pendingApprovals) => {
    useSession.setState({ pendingApprovals });
    refresh("approvals");
  });
  void followLink();
}
