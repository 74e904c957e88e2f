import { queryOptions } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import type { components } from "./schema";

export type ErasurePreview = components["schemas"]["ErasurePreview"];
export type Erasure = components["schemas"]["Erasure"];

const ofRun = (id: string, whole_thread: boolean) => ({
  params: { path: { id }, query: { whole_thread } },
});

export const eraseRun = (id: string, wholeThread: boolean) =>
  unwrap(client.DELETE("/api/runs/{id}", ofRun(id, wholeThread)));

export const erasureQuery = (id: string, wholeThread: boolean) =>
  queryOptions({
    queryKey: ["erasure", id, wholeThread],
    queryFn: () => unwrap(client.GET("/api/runs/{id}/erasure", ofRun(id, wholeThread))),
    gcTime: 0,
  });
