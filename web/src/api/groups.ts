import { queryOptions } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { withRefetch } from "./people";
import type { components } from "./schema";

export type AccountGroup = components["schemas"]["AccountGroup"];

const { GET, POST, PUT, DELETE } = client;
const byName = (name: string) => ({ params: { path: { name } } });

export const groups = {
  create: (name: string, members: string[]) =>
    withRefetch(unwrap(POST("/api/groups", { body: { name, members } }))),
  setMembers: (name: string, members: string[]) =>
    withRefetch(unwrap(PUT("/api/groups/{name}", { ...byName(name), body: { members } }))),
  remove: (name: string) => withRefetch(unwrap(DELETE("/api/groups/{name}", byName(name)))),
};

export const groupsQuery = queryOptions({
  queryKey: ["people", "groups"],
  queryFn: async () => (await unwrap(GET("/api/groups"))).items,
});

export const everyMember = ({ members, from_provider }: AccountGroup): string[] =>
  [...new Set([...members, ...from_provider])].sort();
