import { queryOptions } from "@tanstack/react-query";
import { client, sessionClient, unwrap } from "./client";
import { queryClient } from "./queries";
import type { components } from "./schema";

export type Account = components["schemas"]["Account"];
export type Role = NonNullable<Account["role"]>;
export type Invitation = components["schemas"]["Invitation"];
export type OpenInvitation = components["schemas"]["OpenInvitation"];
export type Token = components["schemas"]["Token"];
export type ApprovalWebhook = components["schemas"]["ApprovalWebhook"];
export type WebhookForm = components["schemas"]["ApprovalWebhookForm"];

export const builds = (role: Role | null): boolean => role === "admin" || role === "builder";

export const roleIn = ({ role, workspaces }: Account, workspace: string): Role | null =>
  role === "admin" ? role : (workspaces[workspace] ?? null);

const { GET, POST, PUT, DELETE } = client;
const byName = (name: string) => ({ params: { path: { name } } });

/** Resolves after the changed data has been fetched again. */
export async function withRefetch<Data>(request: Promise<Data>): Promise<Data> {
  const data = await request;
  await queryClient.invalidateQueries({ queryKey: ["people"] });
  return data;
}

export const people = {
  invite: (name: string, role: Role, workspace: string) =>
    withRefetch(unwrap(POST("/api/people", { body: { name, role, workspace } }))),
  inviteAgain: (name: string) =>
    withRefetch(unwrap(POST("/api/people/{name}/invitation", byName(name)))),
  setRole: (name: string, role: Role | null, workspace: string, take_over: boolean) =>
    withRefetch(
      unwrap(PUT("/api/people/{name}", { ...byName(name), body: { role, workspace, take_over } })),
    ),
  setEmail: (name: string, email: string | null) =>
    withRefetch(unwrap(PUT("/api/people/{name}/email", { ...byName(name), body: { email } }))),
  remove: (name: string, take_over: boolean) =>
    withRefetch(
      unwrap(DELETE("/api/people/{name}", { params: { path: { name }, query: { take_over } } })),
    ),

  setPassword: (current: string, password: string) =>
    withRefetch(unwrap(PUT("/api/account/password", { body: { current, password } }))),
  createToken: (name: string) =>
    withRefetch(unwrap(POST("/api/account/tokens", { body: { name } }))),
  revokeToken: (id: string) =>
    withRefetch(unwrap(DELETE("/api/account/tokens/{id}", { params: { path: { id } } }))),

  setWebhook: (body: WebhookForm) => withRefetch(unwrap(PUT("/api/approval-webhook", { body }))),
  testWebhook: () => withRefetch(unwrap(POST("/api/approval-webhook/test"))),
  removeWebhook: () => withRefetch(unwrap(DELETE("/api/approval-webhook"))),
};

export const peopleQuery = queryOptions({
  queryKey: ["people"],
  queryFn: async () => (await unwrap(GET("/api/people"))).items,
});

/** The working keys and webhooks that a person made. */
export const madeByQuery = (name: string) =>
  queryOptions({
    queryKey: ["made-by", name],
    queryFn: async () => (await unwrap(GET("/api/people/{name}/credentials", byName(name)))).items,
    gcTime: 0,
  });

export const invitationQuery = (invitation: string) =>
  queryOptions({
    queryKey: ["invitation", invitation],
    queryFn: () => unwrap(sessionClient.POST("/api/invitation", { body: { invitation } })),
    gcTime: 0,
  });

export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: () => unwrap(GET("/api/session")),
});

export const accountQuery = queryOptions({
  queryKey: ["people", "me"],
  queryFn: () => unwrap(GET("/api/account")),
});

export const tokensQuery = queryOptions({
  queryKey: ["people", "tokens"],
  queryFn: async () => (await unwrap(GET("/api/account/tokens"))).items,
});

export const webhookQuery = queryOptions({
  queryKey: ["people", "webhook"],
  queryFn: () => unwrap(GET("/api/approval-webhook")),
  refetchInterval: ({ state }) => (state.data?.waiting ? 3000 : false),
});
