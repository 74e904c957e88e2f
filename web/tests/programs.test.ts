import { expect, test } from "vitest";
import { innerStatus, nestedEntries } from "@/model/innerSteps";
import { readMarks, unmarked } from "@/model/marks";
import { mergeMessages, toMessages } from "@/model/runChat";
import { proposedInput } from "@/model/runInput";
import { shapeOfSchema } from "@/model/values";
import { fold } from "./runEvents";

const started = (id, parent = null) => [
  "node.detail",
  "p",
  { kind: "inner_step_started", id, parent, path: [id[0]] },
];
const ended = (id, status) => [
  "node.detail",
  "p",
  { kind: "inner_step", id, status, writes: {}, duration_ms: 2 },
];
const custom = (value) => ["node.detail", "p", { kind: "custom", value }];

function outline(rows) {
  const visit = fold([["node.started", "p"], ...rows]).visits.get("p");
  return nestedEntries(visit.inner).map(({ entry, depth }) =>
    [depth, entry.name ?? entry.value, entry.name && innerStatus(entry, visit)].join(" ").trim(),
  );
}

test("parallel runs of one subgraph each keep their own steps", () => {
  const rows = [started("s1"), started("s2"), started("b", "s2"), started("a", "s1"), custom("hi")];
  expect(outline([...rows, ended("a", "finished")])).toEqual([
    "0 s running",
    "1 a done",
    "0 s running",
    "1 b running",
    "0 hi",
  ]);
});

test("a step that is answered stays one step, and one that is cut off doesn't spin", () => {
  const rows = [started("a"), ended("a", "waiting"), started("a"), custom("hi")];
  expect(outline([...rows, ["run.cancelled"]])).toEqual(["0 a cancelled", "1 hi"]);
});

test("an edit keeps a value's marks, and sets a field that was unset", () => {
  const line = { __type__: "shop:Line", price: 1, count: 1, tax: 0, __unset__: ["count", "tax"] };
  const { content, holding } = readMarks(line);
  expect(content).toEqual({ price: 1, count: 1, tax: 0 });
  expect(holding({ ...content, count: 2 })).toEqual({ ...line, count: 2, __unset__: ["tax"] });
  expect(unmarked([{ __type__: "set", __value__: [line] }])).toEqual([[content]]);
});

test("marks can't hide a key from a reader", () => {
  expect(readMarks({ __type__: "str", __value__: "fine", pay: 100 })).toBeUndefined();
});

test("a program's default isn't sent through its reducer", () => {
  const state = { x: { type: "list", default: [], program_key: "x", reducer: { program: "a:b" } } };
  expect(proposedInput({ state, input: ["x"] }, "x", "new")).toBeUndefined();
});

test("a chat reads blocks of text, and follows a removal", () => {
  const known = toMessages([
    { role: "user", content: "a", id: "1" },
    { role: "assistant", content: [{ type: "reasoning" }, { type: "text", text: "b" }], id: "2" },
  ]);
  const removal = toMessages({
    __type__: "langchain_core.messages.modifier:RemoveMessage",
    id: "1",
  });
  expect(mergeMessages(known, removal).map(({ text }) => text)).toEqual(["b"]);
});

test("a Pydantic schema gives a form, also if a class holds itself", () => {
  const next = { anyOf: [{ $ref: "#/$defs/Link" }, { type: "null" }] };
  const Link = {
    type: "object",
    properties: { n: { anyOf: [{ type: "integer" }, { type: "null" }] }, next },
  };
  expect(shapeOfSchema({ $defs: { Link }, $ref: "#/$defs/Link" }).properties).toMatchObject([
    ["n", { kind: "integer", nullable: true }],
    ["next", { kind: "any", nullable: true }],
  ]);
});
