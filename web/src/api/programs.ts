/** The project's LangGraph programs. The keys begin as those in `project.ts`, so an edit refreshes them too. */
import { queryOptions, skipToken } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { isReference } from "./project";
import type { components } from "./schema";

export type ListedProgram = components["schemas"]["ListedProgram"];
export type ProgramOutline = components["schemas"]["ProgramOutline"];
export type CodePart = components["schemas"]["CodePart"];

const { GET, POST } = client;

export const programsQuery = queryOptions({
  queryKey: ["project", "programs"],
  queryFn: () => unwrap(GET("/api/project/programs")),
  staleTime: 0,
});

export const programQuery = (program: string) =>
  queryOptions({
    refetchOnWindowFocus: false,
    queryKey: ["project", "program", program],
    queryFn: isReference(program)
      ? () => unwrap(GET("/api/project/program", { params: { query: { program } } }))
      : skipToken,
  });

export const nodeCodeQuery = (program: string, node: string) =>
  queryOptions({
    refetchOnWindowFocus: false,
    queryKey: ["project", "node-code", program, node],
    queryFn: () => unwrap(GET("/api/project/node-code", { params: { query: { program, node } } })),
  });

export const importProgram = (program: string, whole: boolean) =>
  unwrap(POST("/api/project/import", { body: { program, whole } }));
