import { ApiError, unreachable, type Refusal } from "./errors";

/** Fires `signed-out` whenever the server turns the session down. */
export const sessionEvents = new EventTarget();

export async function request<T>(
  method: string,
  path: string,
  body?: unknown,
  query: object = {},
): Promise<T> {
  const search = new URLSearchParams(
    Object.entries(query).filter(([, value]) => value !== undefined) as string[][],
  );
  const response = await fetch(`/api${path}?${search.toString()}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw unreachable();
  });
  const data: unknown = await response.json().catch(() => null);
  if (response.ok) return data as T;
  if (response.status === 401) sessionEvents.dispatchEvent(new Event("signed-out"));
  const refusal = (data as { error?: Refusal } | null)?.error;
  throw refusal ? new ApiError(response.status, refusal) : unreachable();
}
