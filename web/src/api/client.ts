import createClient from "openapi-fetch";
import { ApiError, unreachable, type Refusal } from "./errors";
import { bodyOf, markJsonPosts, transport } from "./transport";
import type { Narrow, Paths } from "./types";

function makeClient() {
  const made = createClient<Paths>(transport);
  made.use(markJsonPosts);
  return made;
}

export const client = makeClient();

/** For signing in, and for asking who is signed in. Its requests don't name an account. */
export const sessionClient = makeClient();

/** Tabs share one cookie. After this call, the server refuses this page if another account signs in. */
export function bindToAccount(account: string): void {
  client.use({
    onRequest: ({ request }) =>
      request.headers.set("X-Graphwright-Account", encodeURIComponent(account)),
  });
}

export const WORKSPACE_HEADER = "X-Graphwright-Workspace";

/** After this call, each request of this page acts in the workspace, unless it names another. */
export function bindToWorkspace(workspace: string): void {
  client.use({
    onRequest({ request: { headers } }) {
      if (!headers.has(WORKSPACE_HEADER)) headers.set(WORKSPACE_HEADER, workspace);
    },
  });
}

/** Fires `signed-out` whenever the server refuses the session. */
export const sessionEvents = new EventTarget();

/** Returns the data of a response. Throws an ApiError if the server refuses or doesn't answer. */
export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Narrow<Data>> {
  const { response } = await request.catch(() => {
    throw unreachable();
  });
  const body = bodyOf(response);
  if (response.ok) return body as Narrow<Data>;
  // An error in another format comes from a proxy that can't reach the server.
  const refusal = (body as { error?: Refusal } | undefined)?.error;
  if (response.status === 401)
    sessionEvents.dispatchEvent(new CustomEvent("signed-out", { detail: refusal }));
  throw refusal ? new ApiError(response.status, refusal) : unreachable();
}
