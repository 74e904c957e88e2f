import { queryOptions } from "@tanstack/react-query";
import { client, sessionClient, unwrap, WORKSPACE_HEADER } from "./client";
import type { WorkflowDocument } from "./document";
import { withRefetch } from "./people";
import type { components } from "./schema";

export type Workspace = components["schemas"]["Workspace"];

const { POST, PUT, DELETE } = client;
const ONE = "/api/workspaces/{workspace}";
const byId = (workspace: string) => ({ params: { path: { workspace } } });

export const workspaces = {
  list: async () => (await unwrap(sessionClient.GET("/api/workspaces"))).items,
  create: (name: string) => withRefetch(unwrap(POST("/api/workspaces", { body: { name } }))),
  rename: (id: string, name: string) =>
    withRefetch(unwrap(PUT(ONE, { ...byId(id), body: { name } }))),
  remove: (id: string) => withRefetch(unwrap(DELETE(ONE, byId(id)))),

  /** Saves the workflow's export, with its tests and the workflows that it uses, in another workspace. */
  async copyWorkflow(id: string, to: string) {
    const file = await unwrap(
      client.GET("/api/workflows/{id}/export", {
        params: { path: { id }, query: { tests: true } },
      }),
    );
    const body = { document: file as unknown as WorkflowDocument };
    return unwrap(POST("/api/workflows", { body, headers: { [WORKSPACE_HEADER]: to } }));
  },
};

/** The workspaces in which the account has a role. */
export const workspacesQuery = queryOptions({
  queryKey: ["people", "workspaces"],
  queryFn: workspaces.list,
  staleTime: 10_000,
});
