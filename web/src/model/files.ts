/** A file as a value: a small object that names bytes on the server. */
import { isNumber, isRecord } from "@/json";
import type { Json } from "./document";

export type StoredFile = { id: string; name: string; type: string; size: number };

export const FILE_KEYS = ["name", "type", "size", "id"];

/** The same rule as the server's. */
export function isFile(value: unknown): value is StoredFile {
  return (
    isRecord(value) &&
    typeof value.id === "string" &&
    typeof value.name === "string" &&
    typeof value.type === "string" &&
    isNumber(value.size) &&
    Object.keys(value).length === FILE_KEYS.length &&
    /^[0-9a-f]{64}$/.test(value.id)
  );
}

export function isFileList(value: unknown): value is StoredFile[] {
  return Array.isArray(value) && value.length > 0 && value.every(isFile);
}

/** The files of a value that is one file or a list of them. */
export const filesOf = (value: Json | undefined): StoredFile[] => [value].flat().filter(isFile);

/** Equal bytes under two names are two files. */
export const fileKey = ({ id, name }: StoredFile): string => `${id} ${name}`;

function everyFile(value: Json | undefined): StoredFile[] {
  if (isFile(value)) return [value];
  if (Array.isArray(value)) return value.flatMap(everyFile);
  return isRecord(value) ? Object.values(value).flatMap(everyFile) : [];
}

/** The files within a value, in order, each once. */
export function filesIn(value: Json | undefined): StoredFile[] {
  return [...new Map(everyFile(value).map((file) => [fileKey(file), file])).values()];
}

/** The value with each file's name in the file's place, for a summary on one line. */
export function withFileNames(value: Json): Json {
  if (isFile(value)) return value.name;
  if (Array.isArray(value)) return value.map(withFileNames);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withFileNames(item)]));
}

export type FileKind = "pdf" | "image" | "audio" | "table" | "document" | "text" | "other";

const KINDS: [FileKind, RegExp][] = [
  ["pdf", /^application\/pdf$/],
  ["image", /^image\//],
  ["audio", /^audio\/|^video\/webm$/],
  ["table", /^text\/(csv|tab-separated-values)$|spreadsheetml|ms-excel/],
  ["document", /^text\/(html|markdown)$|wordprocessingml|presentationml|^message\/rfc822$/],
  ["text", /^text\/|[/+](jsonl?|xml|yaml)$/],
];

/** Which preview suits a file. */
export function fileKind({ type }: { type: string }): FileKind {
  return KINDS.find(([, pattern]) => pattern.test(type))?.[0] ?? "other";
}

const MAX_SVG_BYTES = 2 * 1024 ** 2;

/** Whether it is shown as pictures. The browser draws an SVG itself, so a large one is shown as text. */
export function hasPages(file: StoredFile): boolean {
  if (file.type === "image/svg+xml") return file.size <= MAX_SVG_BYTES;
  return ["pdf", "image"].includes(fileKind(file));
}

export function excerptForm(file: StoredFile): "rows" | "markdown" | "plain" {
  const kind = fileKind(file);
  return kind === "table" ? "rows" : kind === "pdf" || kind === "document" ? "markdown" : "plain";
}

/** A name in two parts, so that a long one can be shortened and keep its ending. */
export function splitName(name: string): [stem: string, ending: string] {
  const ending = /(?<=.)\.[a-z0-9]{1,8}$/i.exec(name)?.[0] ?? "";
  return [name.slice(0, name.length - ending.length), ending];
}

export function downloadUrl({ id, name }: StoredFile): string {
  return `/api/files/${id}?${new URLSearchParams({ name: name.toWellFormed() })}`;
}
