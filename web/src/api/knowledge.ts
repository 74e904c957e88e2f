import { queryOptions } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import { queryClient } from "./queries";
import type { components } from "./schema";

export type KnowledgeBase = components["schemas"]["KnowledgeBase"];
export type KnowledgeDocument = components["schemas"]["KnowledgeDocument"];
export type Embeddings = components["schemas"]["Embeddings"];
export type Passage = components["schemas"]["Passage"];

const { GET, POST, PUT, DELETE } = client;
const DOCUMENTS = "/api/knowledge/{base}/documents";
const DOCUMENT = "/api/knowledge/{base}/documents/{id}";
const inBase = (base: string) => ({ params: { path: { base } } });

/** Resolves after the changed data has been fetched again. */
async function withRefetch<Data>(request: Promise<Data>): Promise<Data> {
  const data = await request;
  await queryClient.invalidateQueries({ queryKey: ["knowledge"] });
  return data;
}

export const knowledge = {
  create: (name: string, embeddings: Embeddings | null) =>
    withRefetch(unwrap(POST("/api/knowledge", { body: { name, embeddings } }))),
  update: (base: string, embeddings: Embeddings | null) =>
    withRefetch(unwrap(PUT("/api/knowledge/{base}", { ...inBase(base), body: { embeddings } }))),
  remove: (base: string) => unwrap(DELETE("/api/knowledge/{base}", inBase(base))),
  addSample: () => withRefetch(unwrap(POST("/api/knowledge-sample"))),
  search: (base: string, query: string) =>
    unwrap(POST("/api/knowledge/{base}/search", { ...inBase(base), body: { query, limit: 8 } })),

  /** With `id`, the file replaces that document. */
  upload(base: string, file: File, id?: string) {
    const query = { name: file.name };
    const bytes = {
      body: file.name,
      bodySerializer: () => file,
      headers: { "Content-Type": "application/octet-stream" },
    };
    return withRefetch(
      id
        ? unwrap(PUT(DOCUMENT, { params: { path: { base, id }, query }, ...bytes }))
        : unwrap(POST(DOCUMENTS, { params: { path: { base }, query }, ...bytes })),
    );
  },
  retry: (base: string, id: string, encoding?: string) =>
    withRefetch(
      unwrap(POST(`${DOCUMENT}/retry`, { params: { path: { base, id }, query: { encoding } } })),
    ),
  preview: (base: string, id: string, encoding: string) =>
    unwrap(GET(`${DOCUMENT}/preview`, { params: { path: { base, id }, query: { encoding } } })),
  removeDocument: (base: string, id: string, pending: boolean) =>
    withRefetch(unwrap(DELETE(DOCUMENT, { params: { path: { base, id }, query: { pending } } }))),
  chunks: (base: string, id: string, cursor?: number) =>
    unwrap(GET(`${DOCUMENT}/chunks`, { params: { path: { base, id }, query: { cursor } } })),
  sources: (id: string) => unwrap(GET("/api/runs/{id}/sources", { params: { path: { id } } })),
};

export const knowledgeOptionsQuery = queryOptions({
  queryKey: ["knowledge-options"],
  queryFn: () => unwrap(GET("/api/knowledge-options")),
  staleTime: Infinity,
});

export const basesQuery = queryOptions({
  queryKey: ["knowledge"],
  queryFn: async () => (await unwrap(GET("/api/knowledge"))).items,
});

export const isPending = ({ status }: KnowledgeDocument) => !["ready", "failed"].includes(status);

export const documentsQuery = (base: string) =>
  queryOptions({
    queryKey: ["knowledge", base],
    queryFn: async () => (await unwrap(GET(DOCUMENTS, inBase(base)))).items,
    refetchInterval: ({ state }) => state.data?.some(isPending) && 400,
  });
