import { queryOptions } from "@tanstack/react-query";
import { client, sessionClient, unwrap } from "./client";
import { withRefetch } from "./people";
import type { components } from "./schema";

export type SingleSignOn = components["schemas"]["SingleSignOn"];
export type Mappings = components["schemas"]["Mappings"];
export type Mapping = components["schemas"]["GroupMapping"];

/** The page that the identity provider sends the browser back to. */
export const RETURN_PAGE = "/signed-in";

export const singleSignOn = {
  start: (return_to: string) =>
    unwrap(sessionClient.POST("/api/single-sign-on/start", { body: { return_to } })),
  link: (return_to: string) =>
    unwrap(client.POST("/api/single-sign-on/link", { body: { return_to } })),
  finish: (query: string) =>
    unwrap(sessionClient.POST("/api/single-sign-on/finish", { body: { query } })),
  setMappings: (body: Mappings) => withRefetch(unwrap(client.PUT("/api/single-sign-on", { body }))),
};

export const singleSignOnQuery = queryOptions({
  queryKey: ["people", "single-sign-on"],
  queryFn: () => unwrap(client.GET("/api/single-sign-on")),
});
