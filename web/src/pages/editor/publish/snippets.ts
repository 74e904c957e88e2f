/** Code that calls a published workflow. Values are quoted, so a user's text can't become code. */
/* eslint-disable lingui/no-unlocalized-strings -- the strings here are program code */
import { t } from "@lingui/core/macro";
import { stringifyJson as json } from "@/json";
import { sample } from "openapi-sampler";
import type { FieldDefinition, Json, JsonObject, WorkflowDocument } from "@/model/document";
import { holdsFiles } from "@/model/fields";
import { mcpConfig } from "@/model/mcp";
import { chatField } from "@/model/runChat";
import { inputNames } from "@/model/runDocument";
import { emptyValue, isObject, own, plainText } from "@/model/values";

export type Snippets = Record<string, string>;

const shell = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function python(value: Json): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (!isObject(value)) return json(value);
  const pairs = Object.entries(value).map(([key, item]) => `${json(key)}: ${python(item)}`);
  return `{${pairs.join(", ")}}`;
}

/** A value that the field takes. */
function sampleValue(field: FieldDefinition): Json {
  if (field.default !== undefined) return field.default;
  const isText = field.type === "messages" || field.type === "string";
  const plain = isText ? "Hello" : emptyValue(field);
  if (!field.schema || field.type === "messages") return plain;
  const type = field.type === "list" ? "array" : field.type;
  // The sampler knows only JavaScript's own numbers.
  // eslint-disable-next-line no-restricted-properties
  const schema = JSON.parse(json({ ...(type !== "any" && { type }), ...field.schema })) as object;
  try {
    return sample(
      schema,
      { enablePatterns: true, skipNonRequired: true, quiet: true },
      schema,
    ) as Json;
  } catch {
    return plain; // It can't follow every reference or pattern.
  }
}

/** Optional inputs are left out, except for a chat's messages. Files are left to `uploadsOf`. */
function sampleInput(document: WorkflowDocument | undefined): JsonObject {
  if (!document) return {};
  const fields = document.state ?? {};
  return Object.fromEntries(
    inputNames(document)
      .filter((name) => !holdsFiles(fields[name]!.type))
      .filter((name) => !fields[name]!.optional || name === chatField(document))
      .map((name) => [name, sampleValue(fields[name]!)]),
  );
}

/** An input that takes files, with the name of a sample file for it. */
interface Upload {
  field: string;
  path: string;
  isList: boolean;
}

function uploadsOf(document: WorkflowDocument | undefined): Upload[] {
  return (document ? inputNames(document) : []).flatMap((field) => {
    const { type } = document!.state![field]!;
    const path = `${field.replace(/[^\p{L}\p{N}]/gu, "_")}.pdf`;
    return holdsFiles(type) ? [{ field, path, isList: type === "files" }] : [];
  });
}

/** Adds an entry for each upload to an object's code. `file` gives the code of the uploaded file. */
function withUploads(object: string, uploads: Upload[], file: (upload: Upload) => string): string {
  const entries = uploads.map(
    (upload) => `${json(upload.field)}: ${upload.isList ? `[${file(upload)}]` : file(upload)}`,
  );
  return `{${[object.slice(1, -1), ...entries].filter(Boolean).join(", ")}}`;
}

const curl = (url: string, variable: string, ...options: string[]) =>
  [`curl ${shell(url)}`, `-H "Authorization: Bearer $${variable}"`, ...options].join(" \\\n  ");

function curlRun(origin: string, url: string, input: JsonObject, uploads: Upload[]): string {
  const variable = (upload: Upload) => `FILE_${uploads.indexOf(upload) + 1}`;
  const steps = uploads.map((upload) => {
    const to = `${origin}/api/files?name=${encodeURIComponent(upload.path)}`;
    const command = curl(to, "GRAPHWRIGHT_KEY", `--data-binary ${shell(`@${upload.path}`)}`);
    return `${variable(upload)}=$(${command})`;
  });
  // JSON never holds a raw NUL, so one can mark the places that lie outside the quotes.
  const body = shell(
    `{"input":${withUploads(json(input), uploads, (one) => `\0${variable(one)}`)}}`,
  );
  const filled = body.replace(/\0(\w+)/g, (_, name: string) => `'"$${name}"'`);
  return [...steps, curl(url, "GRAPHWRIGHT_KEY", `--json ${filled}`)].join("\n");
}

const PYTHON_HEADERS = `{"Authorization": f"Bearer {os.environ['GRAPHWRIGHT_KEY']}"}`;

const pythonUpload = (origin: string) => `
def upload(path):
    with open(path, "rb") as file:
        return httpx.post(
            ${json(`${origin}/api/files`)},
            params={"name": os.path.basename(path)},
            headers=${PYTHON_HEADERS},
            content=file,
            timeout=70,
        ).raise_for_status().json()


`;

const javaScriptUpload = (origin: string) => `import { openAsBlob } from "node:fs";

async function upload(path) {
  const response = await fetch(${json(`${origin}/api/files?name=`)} + encodeURIComponent(path), {
    method: "POST",
    headers: { Authorization: \`Bearer \${process.env.GRAPHWRIGHT_KEY}\` },
    body: await openAsBlob(path),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

`;

export function keySnippets(
  origin: string,
  workflow: string,
  document?: WorkflowDocument,
): Snippets {
  const url = `${origin}/api/workflows/${workflow}/runs?wait=60`;
  const input = sampleInput(document);
  const uploads = uploadsOf(document);
  const ifUploads = (code: string) => (uploads.length > 0 ? code : "");
  const upload = ({ path }: Upload) => `upload(${json(path)})`;
  const snippets: Snippets = {
    curl: curlRun(origin, url, input, uploads),
    Python: `import os

import httpx

${ifUploads(pythonUpload(origin))}run = httpx.post(
    ${json(url)},
    headers=${PYTHON_HEADERS},
    json={"input": ${withUploads(python(input), uploads, upload)}},
    timeout=70,
).raise_for_status().json()
print(run["status"], run["output"])`,
    JavaScript: `${ifUploads(javaScriptUpload(origin))}const response = await fetch(${json(url)}, {
  method: "POST",
  headers: { Authorization: \`Bearer \${process.env.GRAPHWRIGHT_KEY}\` },
  body: JSON.stringify({ input: ${withUploads(json(input), uploads, (one) => `await ${upload(one)}`)} }),
});
console.log(await response.json());`,
    MCP: mcpConfig(origin, `workflow-${workflow.slice(0, 8)}`, "GRAPHWRIGHT_KEY"),
    [t`Events`]: `curl -N "${origin}/api/runs/$RUN_ID/stream" \\\n  -H "Authorization: Bearer $GRAPHWRIGHT_KEY"`,
  };
  const field = chatField(document ?? null);
  if (!field || document?.output?.includes(field) === false) return snippets;
  const { [field]: messages, ...others } = input;
  const rest = withUploads(python(others), uploads, upload);
  const extra = rest === "{}" ? "" : `\n    extra_body={"input": ${rest}},`;
  return {
    ...snippets,
    OpenAI: `import os

${ifUploads("import httpx\n")}from openai import OpenAI

${ifUploads(pythonUpload(origin))}client = OpenAI(base_url=${json(`${origin}/v1`)}, api_key=os.environ["GRAPHWRIGHT_KEY"])
stream = client.chat.completions.create(
    model=${json(workflow)},
    messages=[{"role": "user", "content": "Hello"}],${extra}
    stream=True,
)
for chunk in stream:
    print(chunk.choices[0].delta.content or "", end="", flush=True)`,
  };
}

export function webhookSnippets(
  url: string,
  field: string | null,
  document?: WorkflowDocument,
): Snippets {
  const filled = own(document?.state ?? {}, field ?? "");
  const uploads = uploadsOf(document).filter((upload) => !field || upload.field === field);
  if (uploads.length > 0) {
    const texts = Object.entries(field ? {} : sampleInput(document))
      .filter(([name]) => document?.state?.[name]?.default === undefined)
      .map(([name, value]) => `--form-string ${shell(`${name}=${plainText(value)}`)}`);
    const files = uploads.map((upload) => `-F ${shell(`${upload.field}=@${upload.path}`)}`);
    return { curl: curl(url, "WEBHOOK_SECRET", ...files, ...texts) };
  }
  const body = field ? (filled ? sampleValue(filled) : {}) : sampleInput(document);
  return { curl: curl(url, "WEBHOOK_SECRET", `--json ${shell(json(body))}`) };
}
