import type { Connection, ConnectionForm, ConnectionKind } from "@/api/types";
import type { JsonObject } from "@/model/document";

/** The provider for any service that speaks OpenAI's Chat Completions API. */
export const COMPATIBLE = "compatible";

export interface Header {
  name: string;
  value: string;
}

/** A connection as it is being typed. Secrets start blank, since the server never returns them. */
export interface Draft {
  provider: string;
  baseUrl: string;
  model: string;
  apiKey: string;
  /** Set when the person chose to go without the saved key, or without the secrets that were lost. */
  dropKey: boolean;
  /** Null while the saved headers are left alone. */
  headers: Header[] | null;
  plainHeaders: Header[];
  /** The parameters of the URL that aren't secret. */
  plainQuery: string[];
  structuredOutput: Connection["structured_output"];
  /** The kinds of file that the model takes. Null leaves that to the provider. */
  accepts: Connection["accepts"];
  /** A row with no model is for the connection's model. */
  prices: { model: string; input: string; output: string }[];
  /** For a kind that a package adds: the settings that aren't secret. */
  settings: JsonObject;
  /** For such a kind: the secrets that were typed. An empty one removes the saved secret. */
  secrets: Record<string, string>;
}

export interface FieldsProps {
  draft: Draft;
  saved: Connection | undefined;
  onChange: (change: Partial<Draft>) => void;
}

export function draftOf(saved: Connection | undefined, settings: JsonObject): Draft {
  return {
    settings,
    secrets: {},
    provider: saved?.provider ?? COMPATIBLE,
    baseUrl: saved?.base_url ?? "",
    model: saved?.model ?? "",
    apiKey: "",
    dropKey: false,
    headers: saved?.header_names.length ? null : [],
    plainHeaders: Object.entries(saved?.plain_headers ?? {}).map(([name, value]) => ({
      name,
      value,
    })),
    plainQuery: saved?.plain_query ?? [],
    structuredOutput: saved?.structured_output ?? "json_schema",
    accepts: saved?.accepts ?? null,
    prices: Object.entries(saved?.prices ?? {}).map(([model, { input, output }]) => ({
      model,
      input: String(input),
      output: String(output),
    })),
  };
}

/** Whether the address has changed. Saved secrets are never sent to a new address. */
export function hasMoved(draft: Draft, saved: Connection | undefined): boolean {
  const bare = (url: string) => url.trim().replace(/\/*(\?.*)?$/, "");
  return saved !== undefined && bare(draft.baseUrl) !== bare(saved.base_url);
}

export function queryOf(url: string): URLSearchParams {
  return new URLSearchParams(/\?.*/.exec(url.trim())?.[0]);
}

/** The secret headers. A saved one is replaced by a plain one of the same name. */
export function headerRows(draft: Draft, saved: Connection | undefined): Header[] {
  const plain = draft.plainHeaders.map(({ name }) => name.trim().toLowerCase());
  const kept = saved?.header_names.filter((name) => !plain.includes(name.toLowerCase())) ?? [];
  return draft.headers ?? kept.map((name) => ({ name, value: "" }));
}

function byName(headers: Header[]): Record<string, string> {
  return Object.fromEntries(headers.map(({ name, value }) => [name.trim(), value.trim()]));
}

export function builtInKindBody(
  { kind }: ConnectionKind,
  draft: Draft,
  saved: Connection | undefined,
): ConnectionForm {
  const base_url = draft.baseUrl.trim();
  const { headers } = draft;
  // An empty list would drop the lost headers, and the user hasn't asked for that.
  const isUndecided = saved?.secrets_lost && !headers?.length && !draft.dropKey;
  const address = {
    kind,
    base_url,
    headers: headers && !isUndecided ? byName(headers) : undefined,
    plain_headers: byName(draft.plainHeaders),
    plain_query: draft.plainQuery.filter((name) => queryOf(base_url).has(name)),
  };
  if (kind !== "openai") return address;
  const key = draft.apiKey.trim();
  const keepsKey = (saved?.has_key || saved?.secrets_lost) && !key && !draft.dropKey;
  const model = draft.model.trim();
  const prices = draft.prices.map(
    (row) =>
      [
        row.model.trim() || model,
        { input: Number(row.input), output: Number(row.output) },
      ] as const,
  );
  return {
    ...address,
    provider: draft.provider,
    model,
    api_key: keepsKey ? undefined : key,
    structured_output: draft.structuredOutput,
    accepts: draft.accepts,
    prices: Object.fromEntries(prices),
  };
}
