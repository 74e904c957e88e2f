/** A page belongs to one workspace, which its URL names. So each tab has its own. */
import { api, ApiError } from "@/api";
import type { Workspace } from "@/api/workspaces";

export const DEFAULT_WORKSPACE = "default";
const PREFIX = /^\/w\/([^/]+)/;
const THING = /^\/(workflows|runs|inbox)\/([^/]+)/;
const LOAD = { workflows: api.workflow, runs: api.run, inbox: api.approval };

/** What each path in the workspace starts with. */
export const baseOf = (workspace: string): string =>
  workspace === DEFAULT_WORKSPACE ? "" : `/w/${workspace}`;

/** The page's path within its workspace. */
export const pagePath = (): string => location.pathname.replace(PREFIX, "") || "/";

async function workspaceOfThing(): Promise<string | undefined> {
  const [, kind, id] = THING.exec(pagePath()) ?? [];
  if (!id) return undefined;
  try {
    return (await LOAD[kind as keyof typeof LOAD](id)).workspace;
  } catch (error) {
    // The page itself will say why the thing can't be opened.
    if (error instanceof ApiError && [403, 404].includes(error.status)) return undefined;
    throw error;
  }
}

/** That of the workflow, run or approval in the URL, or else the one that it names, or else the first. */
export async function workspaceInUrl(own: Workspace[]): Promise<string> {
  const ofThing = own.length > 1 ? await workspaceOfThing() : undefined;
  return ofThing ?? PREFIX.exec(location.pathname)?.[1] ?? own[0]?.id ?? DEFAULT_WORKSPACE;
}

export function nameInUrl(workspace: string): void {
  history.replaceState(null, "", baseOf(workspace) + pagePath() + location.search + location.hash);
}

/** Loads the page anew, so that it holds nothing of the workspace that it leaves. */
export function goToWorkspace(workspace: string, path = "/"): void {
  location.assign(baseOf(workspace) + path);
}
