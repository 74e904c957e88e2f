import { QueryClient, queryOptions } from "@tanstack/react-query";
import { shareUnchanged } from "@/json";
import { api, isRefusal } from ".";
import type { Page } from "./types";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, so it may be reachable while the browser is offline.
    queries: {
      networkMode: "always",
      structuralSharing: shareUnchanged,
      retry: (count, error) => isRefusal(error, "offline") && count < 1,
    },
    mutations: { networkMode: "always" },
  },
});

/** Marks every answer under `key` as out of date, and fetches again those on screen. */
export function refresh(key: "workflows" | "connections" | "runs" | "threads" | "approvals"): void {
  const invalidate = () => queryClient.invalidateQueries({ queryKey: [key] });
  // A first fetch that is under way is awaited, not restarted. Its answer may predate the change.
  const firstFetches = queryClient.isFetching({
    queryKey: [key],
    predicate: ({ state }) => state.data === undefined,
  });
  void invalidate().then(() => (firstFetches > 0 ? invalidate() : undefined));
}

export const connectionsQuery = queryOptions({
  queryKey: ["connections"],
  queryFn: async () => (await api.connections()).items,
});

export const presetsQuery = queryOptions({
  queryKey: ["presets"],
  queryFn: async () => (await api.presets()).items,
  staleTime: Infinity,
});

export const connectionKindsQuery = queryOptions({
  queryKey: ["connection-kinds"],
  queryFn: async () => (await api.connectionKinds()).items,
  staleTime: Infinity,
});

export const modelsQuery = (connection: string) =>
  queryOptions({
    queryKey: ["connections", connection, "models"],
    queryFn: async () => (await api.models(connection)).items,
    staleTime: 300_000,
  });

/** How often something that is on hold asks whether an admin has released it. */
export const HOLD_POLL_MS = 3000;

export const holdQuery = queryOptions({
  queryKey: ["hold"],
  queryFn: api.hold,
  refetchInterval: ({ state }) => (state.data?.since ? HOLD_POLL_MS : false),
});

type LoadPage<Item> = (cursor?: number) => Promise<Page<Item>>;

/** A list's items, or its first `most`. A page may be short without being the last one. */
export async function collect<Item>(load: LoadPage<Item>, most = Infinity): Promise<Item[]> {
  let page = await load();
  const items = [...page.items];
  while (page.next && items.length < most) {
    page = await load(Number(page.next));
    items.push(...page.items);
  }
  return items.slice(0, most);
}

/** Summaries of a workflow's latest runs. */
export const latestRuns = (workflow: string, limit: number) =>
  collect((cursor) => api.runs({ workflow, brief: true, limit, cursor }), limit);

/** Every saved workflow, the last edited first. */
export const workflowsQuery = queryOptions({
  queryKey: ["workflows"],
  queryFn: () => collect((cursor) => api.workflows({ cursor, limit: 500 })),
});

export const workflowNamesQuery = queryOptions({
  queryKey: ["workflows", "names"],
  queryFn: () => collect((cursor) => api.workflowNames({ cursor, limit: 500 })),
});

/** Options for `useInfiniteQuery` over a list with cursors; its data is the items so far. */
export function paged<Item>(load: LoadPage<Item>) {
  return {
    queryFn: ({ pageParam }: { pageParam: string }) =>
      load(pageParam ? Number(pageParam) : undefined),
    initialPageParam: "",
    getNextPageParam: (page: Page<Item>) => page.next,
    select: ({ pages }: { pages: Page<Item>[] }) => pages.flatMap((page) => page.items),
  };
}
