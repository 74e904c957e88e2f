import { create } from "zustand";
import { api, ApiError } from "@/api";
import { sessionEvents } from "@/api/client";
import type { Refusal } from "@/api/errors";
import type { Role } from "@/api/people";
import { queryClient, refresh } from "@/api/queries";
import { connectSocket, disconnectSocket, onLink, watchInbox } from "@/api/socket";

interface SessionState {
  status: "checking" | "signed-in" | "signed-out";
  /** Who is signed in, or last was. Null if the server was away when the page was opened. */
  name: string | null;
  role: Role | null;
  /** Whether anybody on this server has a password. */
  hasPasswords: boolean;
  /** Whether the page was opened by a sign-in link that the server turned down. */
  linkRefused: boolean;
  /** The invitation whose link opened the page. */
  invitation: { code: string; name: string } | null;
  online: boolean;
  pendingApprovals: number;
}

const RETRY_MS = 2000;

export const useSession = create<SessionState>(() => ({
  status: "checking",
  name: null,
  role: null,
  hasPasswords: false,
  linkRefused: false,
  invitation: null,
  online: true,
  pendingApprovals: 0,
}));

function enter(name: string | null, role: Role | null): void {
  const last = useSession.getState();
  if (last.name !== null && (last.name !== name || last.role !== role)) {
    // Only a fresh page is sure to hold nothing that the last person could see.
    sessionStorage.clear();
    location.reload();
    return;
  }
  useSession.setState({ status: "signed-in", name, role, linkRefused: false });
  connectSocket();
}

function leave(hasPasswords = useSession.getState().hasPasswords): void {
  useSession.setState({ status: "signed-out", hasPasswords });
  disconnectSocket();
}

export async function signIn(proof: Parameters<typeof api.signIn>[0]): Promise<void> {
  await api.signIn(proof);
  disconnectSocket();
  if (proof.invitation) closeInvitation();
  await checkSession();
}

export async function signOut(): Promise<void> {
  await api.signOut();
  // Its refusal tells which sign-in form to show.
  await api.account().catch(() => leave());
  queryClient.clear();
  sessionStorage.clear();
}

export function closeInvitation(): void {
  history.replaceState(null, "", location.pathname + location.search);
  useSession.setState({ invitation: null });
}

async function checkSession(): Promise<void> {
  try {
    const { name, role } = await api.account();
    enter(name, role);
  } catch (error) {
    const { name, role } = useSession.getState();
    // A server that is away has refused nobody, and unsaved edits must stay within reach.
    if (!(error instanceof ApiError && error.status === 401)) enter(name, role);
  }
}

export function signInCode(link: string): string | null {
  return /#signin=([^&\s]+)/.exec(link)?.[1] ?? null;
}

async function followLink(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const code = fragment.get("invitation");
  if (code) useSession.setState({ invitation: { code, name: fragment.get("name") ?? "" } });
  const token = signInCode(location.hash);
  if (token) {
    history.replaceState(null, "", location.pathname + location.search);
    await api.signIn({ token }).catch(() => useSession.setState({ linkRefused: true }));
  }
  await checkSession();
}

export function startSession(): void {
  sessionEvents.addEventListener("signed-out", (event) =>
    leave((event as CustomEvent<Refusal | undefined>).detail?.passwords),
  );
  // Pasting the link into a tab that is already open changes only the fragment.
  addEventListener("hashchange", () => void followLink());
  onLink((link) => {
    const { online: wasOnline, name } = useSession.getState();
    useSession.setState({ online: link === "up" });
    if (link === "up" && !wasOnline) void queryClient.invalidateQueries();
    if (link === "up" && name === null) void checkSession();
    if (link === "refused") setTimeout(() => void checkSession(), wasOnline ? 0 : RETRY_MS);
  });
  watchInbox((pendingApprovals) => {
    useSession.setState({ pendingApprovals });
    refresh("approvals");
  });
  void followLink();
}
