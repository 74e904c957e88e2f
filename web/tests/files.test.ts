import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { inTurn } from "@/api/inTurn";
import type { WorkflowDocument } from "@/model/document";
import { filesIn, isFile, splitName } from "@/model/files";
import { proposedInput } from "@/model/runInput";
import { ANY, rowShape } from "@/model/values";
import { keySnippets, webhookSnippets } from "@/pages/editor/publish/snippets";
import { warningsOf } from "@/widgets/steps/marks";
import { valueSummary } from "@/widgets/steps/valueSummary";
import { fold } from "./runEvents";

const scan = { id: "a".repeat(64), name: "scan.pdf", type: "application/pdf", size: 3 };
const copy = { ...scan, name: "copy.pdf" };
const document: WorkflowDocument = {
  format: 1,
  name: "A",
  nodes: [],
  edges: [],
  state: { note: { type: "string" }, invoice: { type: "file" }, more: { type: "files" } },
  input: ["note", "invoice", "more"],
};

test("only an object with exactly a file's keys is a file", () => {
  const others = [{ ...scan, id: "../x" }, { ...scan, more: 1 }, { ...scan, size: "3" }, null];
  expect([scan, ...others].filter(isFile)).toEqual([scan]);
});

test("files are found at any depth, each once, and summed up by name", () => {
  const value = { first: scan, rows: [{ file: copy }, { file: scan }] };
  expect(filesIn(value)).toEqual([scan, copy]);
  expect(valueSummary({ first: scan, all: [copy] })).toBe('first: scan.pdf · all: ["copy.pdf"]');
});

test("a file fits a table's cell, but isn't a row", () => {
  expect(rowShape(ANY, [{ file: scan }])?.properties).toEqual([["file", { kind: "file" }]]);
  expect(rowShape(ANY, [scan])).toBeNull();
});

test("a name's ending is short, and never the whole name", () => {
  expect(["a.tar.gz", ".env", "v1. final"].map(splitName)).toEqual([
    ["a.tar", ".gz"],
    [".env", ""],
    ["v1. final", ""],
  ]);
});

test("a step says once which file the model got as text, and keeps a tool's files", () => {
  const note = ["node.detail", "a", { kind: "attachment", name: "scan.pdf", note: "As text." }];
  const visit = fold([
    ["node.started", "a"],
    note,
    ["node.detail", "a", { kind: "tool_call", call: 0, name: "draw", arguments: {} }],
    ["node.detail", "a", { kind: "tool_result", call: 0, status: "done", files: [copy] }],
    note,
  ]).visits.get("a");
  expect(warningsOf({ ...visit, marks: ["pdf-as-text"] })).toEqual(["`scan.pdf`: As text."]);
  expect(visit.calls[0].end.files).toEqual([copy]);
});

test("a required file starts with no value", () => {
  expect(["invoice", "more"].map((name) => proposedInput(document, name, "new"))).toEqual([
    undefined,
    [],
  ]);
});

test("the curl snippet uploads each file, and sends what it got", () => {
  const curl = `curl() { [ "$4" = --json ] && printf %s "$5" || printf '{"sent": "%s"}' "$5"; }`;
  const script = `${curl}\n${keySnippets("http://here", "id", document).curl}`;
  expect(JSON.parse(execFileSync("sh", ["-c", script]).toString())).toEqual({
    input: { note: "Hello", invoice: { sent: "@invoice.pdf" }, more: [{ sent: "@more.pdf" }] },
  });
});

test("a webhook's snippet sends files as a form", () => {
  const parts = (field: string | null) =>
    webhookSnippets("http://here", field, document).curl!.split(" \\\n  ").slice(2);
  expect(parts("more")).toEqual(["-F 'more=@more.pdf'"]);
  expect(parts(null)).toEqual([
    "-F 'invoice=@invoice.pdf'",
    "-F 'more=@more.pdf'",
    "--form-string 'note=Hello'",
  ]);
});

test("jobs take turns, and one that is given up while it waits never starts", async () => {
  const [turn, log] = [inTurn(1), [] as string[]];
  const [wanted, givenUp] = [new AbortController(), new AbortController()];
  const job = (name: string) => async () => {
    log.push(`${name} starts`);
    await Promise.resolve();
    log.push(`${name} ends`);
  };
  const jobs = [wanted, givenUp, wanted].map(({ signal }, n) => turn(signal, job(String(n))));
  givenUp.abort();
  await Promise.allSettled(jobs);
  expect(log).toEqual(["0 starts", "0 ends", "2 starts", "2 ends"]);
});
