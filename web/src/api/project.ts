/** The team's own Python, in the folder that the server was started with. */
import { queryOptions, skipToken } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queries";
import type { components } from "./schema";

export type ListedFunction = components["schemas"]["ListedFunction"];
export type FunctionParameter = components["schemas"]["FunctionParameter"];
export type FileProblem = components["schemas"]["FileProblem"];
export type SourceCode = components["schemas"]["SourceCode"];

const { GET } = client;
const KEY = "project";
const byReference = (reference: string) => ({ params: { query: { reference } } });
// `onProjectEdit` fetches these again.
const OPTIONS = { refetchOnWindowFocus: false };

export const isReference = (text: string): boolean =>
  /^\p{XID_Continue}+(\.\p{XID_Continue}+)*:\p{XID_Continue}+$/u.test(text);

export const functionsQuery = queryOptions({
  ...OPTIONS,
  queryKey: [KEY, "functions"],
  queryFn: () => unwrap(GET("/api/project/functions")),
});

export const functionQuery = (reference: string) =>
  queryOptions({
    ...OPTIONS,
    queryKey: [KEY, "function", reference],
    queryFn: isReference(reference)
      ? () => unwrap(GET("/api/project/function", byReference(reference)))
      : skipToken,
  });

export const sourceQuery = (reference: string) =>
  queryOptions({
    ...OPTIONS,
    queryKey: [KEY, "source", reference],
    queryFn: () => unwrap(GET("/api/project/source", byReference(reference))),
  });

/** People edit the project in another window, so we look again when they come back. Returns how to stop. */
export function onProjectEdit(listener: () => void): () => void {
  const onFocus = () => {
    if (queryClient.getQueryData(functionsQuery.queryKey)?.folder === null) return;
    void queryClient.invalidateQueries({ queryKey: [KEY] });
    listener();
  };
  window.addEventListener("focus", onFocus);
  return () => window.removeEventListener("focus", onFocus);
}
