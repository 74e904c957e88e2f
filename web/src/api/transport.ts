/** What every request of the editor goes through. */
import type { ClientOptions, Middleware } from "openapi-fetch";
import { parseJson, stringifyJson } from "@/json";

/** openapi-fetch would alter a body as it parsed it, so it gets a response without one. */
const bodies = new WeakMap<Response, unknown>();

export const bodyOf = (response: Response): unknown => bodies.get(response);

function answered(status: number, contentType: string | null, text: string): Response {
  const emptied = new Response(null, { status });
  if (text && (emptied.ok || contentType?.includes("json"))) bodies.set(emptied, parseJson(text));
  return emptied;
}

const asJson = async (response: Response) =>
  answered(response.status, response.headers.get("content-type"), await response.text());

const send = async (request: Request) => asJson(await fetch(request));

/** For a body that isn't JSON. It is given as a Blob. */
export async function sendForBytes(request: Request): Promise<Response> {
  const response = await fetch(request);
  if (!response.ok) return asJson(response);
  const emptied = new Response();
  bodies.set(emptied, await response.blob());
  return emptied;
}

/** Sends a file as the body. `fetch` can't tell how far an upload has got. */
export function sendWithProgress(
  file: Blob,
  onProgress: (bytes: number) => void,
  signal: AbortSignal,
) {
  return ({ method, url, headers }: Request) =>
    new Promise<XMLHttpRequest>((resolve, reject) => {
      signal.throwIfAborted();
      const request = new XMLHttpRequest();
      request.open(method, url);
      headers.forEach((value, name) => request.setRequestHeader(name, value));
      request.upload.onprogress = ({ loaded }) => onProgress(loaded);
      request.onload = () => resolve(request);
      request.onerror = request.onabort = reject;
      signal.addEventListener("abort", () => request.abort());
      request.send(file);
    }).then((done) =>
      answered(done.status, done.getResponseHeader("content-type"), done.responseText),
    );
}

const serialize = (body: unknown) => stringifyJson(body);
const jsonPosts = new WeakSet<Request>();
/** For each URL, the last POST that has no response yet. */
const underWay = new Map<string, { body: string; response: Promise<Response> }>();

/** A POST that repeats the one under way, as a second Enter does, gets that one's response. */
async function sendOnce(request: Request): Promise<Response> {
  if (!jsonPosts.has(request)) return send(request);
  const { url } = request;
  const body = await request.clone().text();
  const earlier = underWay.get(url);
  if (earlier?.body === body) return earlier.response;
  const post = { body, response: send(request) };
  underWay.set(url, post);
  try {
    return await post.response;
  } finally {
    if (underWay.get(url) === post) underWay.delete(url);
  }
}

export const transport: ClientOptions = { bodySerializer: serialize, fetch: sendOnce };

/** An upload has a serializer of its own, and is too large to compare. */
export const markJsonPosts: Middleware = {
  onRequest({ request, options }) {
    if (request.method === "POST" && options.bodySerializer === serialize) jsonPosts.add(request);
  },
};
