import { produce } from "immer";
import { expect, test } from "vitest";
import type { FieldDefinition, Graph, WorkflowDocument } from "@/model/document";
import { mergeDocuments } from "@/model/merge";

type Edit = (document: WorkflowDocument) => void;

const base: WorkflowDocument = {
  format: 1,
  name: "Base",
  state: { n: { type: "any" } },
  nodes: [
    { id: "a", type: "llm", config: { prompt: "Hi" } },
    { id: "b", type: "subgraph", config: { graph: { nodes: [], edges: [] } } },
    { id: "c", type: "set" },
    { id: "d", type: "router", config: { cases: [{ port: "big", when: "n > 1" }] } },
  ],
  edges: [
    { source: "START", target: "a" },
    { source: "a", target: "b" },
  ],
};
const edited = (...edits: Edit[]) =>
  produce(base, (draft: WorkflowDocument) => edits.forEach((edit) => edit(draft)));
const node = (document: Graph, id: string) => document.nodes.find((each) => each.id === id);
const set =
  (id: string, values: object): Edit =>
  (document) =>
    Object.assign(node(document, id) ?? {}, values);
const configure =
  (values: object): Edit =>
  (document) =>
    Object.assign(node(document, "a")!.config!, values);
const add =
  (id: string, type = "set"): Edit =>
  (document) =>
    document.nodes.push({ id, type });
const addInside =
  (id: string): Edit =>
  (document) =>
    (node(document, "b")!.config!.graph as Graph).nodes.push({ id, type: "set" });
const wire =
  (source: string, target: string): Edit =>
  (document) =>
    document.edges.push({ source, target });
const removeC: Edit = (document) => document.nodes.splice(2, 1);
const declare =
  (field: FieldDefinition): Edit =>
  (document) =>
    (document.state!.extra = field);
const routeBy = (port: string, when: string) => set("d", { config: { cases: [{ port, when }] } });
const renameField: Edit = (document) => {
  document.state = { m: { type: "any" } };
  routeBy("big", "m > 1")(document);
};

test.each<[string, Edit, Edit]>([
  ["two nodes", set("a", { title: "Mine" }), set("b", { title: "Theirs" })],
  ["two settings of a node", configure({ prompt: "Mine" }), configure({ system: "Theirs" })],
  ["new nodes", add("mine"), add("theirs")],
  ["new nodes in an inner graph", addInside("mine"), addInside("theirs")],
  ["edges of two ports", wire("b", "c"), wire("c", "END")],
  ["a removed edge and a new one", (document) => document.edges.shift(), wire("b", "c")],
  [
    "two moves, of which mine counts",
    set("a", { position: [1, 1] }),
    set("a", { position: [2, 2] }),
  ],
  ["a renamed field, and an edit that doesn't use it", renameField, configure({ prompt: "No" })],
  ["a move of a deleted node", set("c", { position: [1, 1] }), removeC],
  [
    "a null, which isn't a missing value",
    (document) => (document.state!.n!.default = null),
    (document) => (document.state!.n!.description = "Theirs"),
  ],
])("merges %s", (_, mine, theirs) => {
  expect(mergeDocuments(base, edited(mine), edited(theirs))).toEqual(edited(theirs, mine));
});

test.each<[string, Edit, Edit]>([
  ["one setting", configure({ prompt: "Mine" }), configure({ prompt: "Theirs" })],
  ["an edit of a deleted node", set("c", { title: "Mine" }), removeC],
  ["an edge to a deleted node", wire("b", "c"), removeC],
  ["two targets of one port", wire("b", "c"), wire("b", "END")],
  ["two new nodes of one id", add("new"), add("new", "llm")],
  ["a setting and another type", configure({ prompt: "Mine" }), set("a", { type: "agent" })],
  ["a repeated id", add("a"), add("theirs")],
  ["a use of a renamed field", configure({ prompt: "{{ n }}" }), renameField],
  ["a write to a renamed field", set("c", { then: { n: "1" } }), renameField],
  [
    "an edge from a renamed port",
    (document) => document.edges.push({ source: "d", port: "big", target: "c" }),
    routeBy("large", "n > 1"),
  ],
  [
    "two new fields of one name",
    declare({ type: "list" }),
    declare({ type: "list", reducer: "add" }),
  ],
  ["a rename", add("mine"), (document) => (document.renames = [{ old: "n", new: "m" }])],
])("refuses %s, from either side", (_, one, other) => {
  expect(mergeDocuments(base, edited(one), edited(other))).toBeNull();
  expect(mergeDocuments(base, edited(other), edited(one))).toBeNull();
});

test("keeps the order of keys that one side chose", () => {
  const values = (...keys: string[]) =>
    edited(configure({ values: Object.fromEntries(keys.map((key) => [key, "1"])) }));
  const [before, renamed, longer] = [values("x", "y"), values("w", "y"), values("x", "y", "z")];
  for (const [mine, theirs] of [
    [renamed, longer],
    [longer, renamed],
  ] as const) {
    const { config } = node(mergeDocuments(before, mine, theirs)!, "a")!;
    expect(Object.keys(config!.values as object)).toEqual(["w", "y", "z"]);
  }
});
