import { t } from "@lingui/core/macro";
import { queryOptions } from "@tanstack/react-query";
import { client, unwrap } from "./client";
import type { ApiError } from "./errors";
import { inTurn } from "./inTurn";
import { sessionQuery } from "./people";
import { queryClient } from "./queries";
import type { components } from "./schema";
import { sendForBytes, sendWithProgress } from "./transport";

type StoredFile = components["schemas"]["StoredFile"];
export type FileExcerpt = components["schemas"]["FileExcerpt"];
export type ExcerptForm = "markdown" | "rows" | "plain";

const { GET, POST } = client;

// A browser has six connections to a server, and the rest of the page needs some.
const [uploads, previews, thumbnails] = [inTurn(2), inTurn(2), inTurn(1)];
const THUMBNAIL_WIDTH = 200;
const SVG = "image/svg+xml";
/** A file's bytes never change. */
const KEPT = { staleTime: Infinity, gcTime: 60_000 };

/** Only a `data:` URL will do: opened in a tab, a `blob:` URL would run the file's scripts in our origin. */
function dataUrl(picture: Blob, type: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error!);
    reader.readAsDataURL(picture.slice(0, picture.size, type));
  });
}

/** The server draws no SVG, but in an `<img>` a browser draws it with no scripts or requests. */
async function picture({ id, type }: StoredFile, page: number, width: number): Promise<string> {
  const bytes = await unwrap(
    type === SVG
      ? GET("/api/files/{id}", { params: { path: { id } }, fetch: sendForBytes })
      : GET("/api/files/{id}/pages/{page}", {
          params: { path: { id, page }, query: { width } },
          fetch: sendForBytes,
        }),
  );
  return dataUrl(bytes as unknown as Blob, type === SVG ? SVG : "image/jpeg");
}

export const fileServer = {
  async maxBytes(): Promise<number> {
    return (await queryClient.fetchQuery({ ...sessionQuery, staleTime: 60_000 })).max_file_bytes;
  },

  upload: (file: File, onProgress: (bytes: number) => void, signal: AbortSignal) =>
    uploads(signal, async (): Promise<StoredFile> => {
      const request = POST("/api/files", {
        params: { query: { name: file.name.toWellFormed() } },
        body: file.name,
        bodySerializer: () => null,
        headers: { "Content-Type": file.type || "application/octet-stream" },
        fetch: sendWithProgress(file, onProgress, signal),
      });
      const stored = await unwrap(request).catch(async (error: unknown) => {
        const answer = await request.catch(() => null);
        if (answer?.response.status !== 413 || (error as ApiError).status === 413) throw error;
        throw new Error(t`A proxy in front of the server refuses a file this large.`);
      });
      queryClient.setQueryData(["files", stored.id, "exists"], true);
      return stored;
    }),

  exists: ({ id }: StoredFile) =>
    queryOptions({
      queryKey: ["files", id, "exists"],
      queryFn: async ({ signal }) => {
        const ask = () => fetch(`/api/files/${id}`, { method: "HEAD" });
        return (await thumbnails(signal, ask)).status !== 404;
      },
      staleTime: 10_000,
    }),

  pages: ({ id, type }: StoredFile) =>
    queryOptions({
      queryKey: ["files", id, "pages", type],
      queryFn: async ({ signal }) =>
        type === SVG
          ? { count: 1, sizes: [[4, 3]] }
          : previews(signal, () =>
              unwrap(GET("/api/files/{id}/pages", { params: { path: { id } } })),
            ),
      ...KEPT,
    }),

  /** A URL for an `<img>`. Without a width, it is a thumbnail. */
  picture: (file: StoredFile, page = 1, width = THUMBNAIL_WIDTH) =>
    queryOptions({
      queryKey: ["files", file.id, "picture", file.type, page, width],
      queryFn: ({ signal }) =>
        (width === THUMBNAIL_WIDTH ? thumbnails : previews)(signal, () =>
          picture(file, page, width),
        ),
      ...KEPT,
    }),

  excerpt: ({ id, name }: StoredFile, form: ExcerptForm) =>
    queryOptions({
      queryKey: ["files", id, "excerpt", name, form],
      queryFn: ({ signal }) =>
        previews(signal, () =>
          unwrap(
            GET("/api/files/{id}/excerpt", {
              params: { path: { id }, query: { name: name.toWellFormed(), form } },
            }),
          ),
        ),
      ...KEPT,
    }),
};
