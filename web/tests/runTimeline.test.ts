import { expect, test } from "vitest";
import { mergeMessages, toMessages } from "@/model/runChat";
import { alignVisits } from "@/model/runCompare";
import { fieldHistory } from "@/model/runHistory";
import { timelineRows, timeScale } from "@/model/runTimeline";
import { events, finished, fold } from "./runEvents";

const DAY = 86_400_000;

test("a day's wait is drawn short, and doesn't count as work", () => {
  const scale = timeScale(
    events([
      ["run.started", null, {}, 0],
      ["node.started", "a", {}, 50],
      ["run.waiting", null, {}, 150],
      ["approval.answered", "a", {}, DAY + 150],
      ["run.succeeded", null, {}, DAY + 250],
    ]),
    9 * DAY,
  );
  expect(scale.workingMs).toBe(200);
  expect(scale.gaps.map(({ ms }) => ms)).toEqual([DAY]);
  expect([...scale.at.values()].map((share) => share.toFixed(2))).toEqual([
    "0.00",
    "0.00",
    "0.46",
    "0.54",
    "1.00",
  ]);
});

test.each([
  [
    "in line",
    [
      ["run.queued", null, {}, 0],
      ["run.started", null, {}, DAY],
    ],
  ],
  [
    "on hold while it ran",
    [
      ["run.started", null, {}, 0],
      ["run.released", null, {}, DAY],
      ["run.resumed", null, {}, DAY],
    ],
  ],
  [
    "waiting through a release and a vote",
    [
      ["run.waiting", null, {}, 0],
      ["run.released", null, {}, 1000],
      ["approval.voted", "a", {}, 5000],
      ["run.resumed", null, {}, DAY],
    ],
  ],
])("a day %s is one gap", (_, rows) => {
  const work = [
    ["node.started", "b", {}, DAY],
    ["run.succeeded", null, {}, DAY + 100],
  ];
  const scale = timeScale(events([...rows, ...work]), 9 * DAY);
  expect([scale.workingMs, scale.gaps.map(({ ms }) => ms)]).toEqual([100, [DAY]]);
});

test("inner steps follow their map, item by item, until it is folded", () => {
  const log = fold([
    ["node.started", "each"],
    ["node.detail", "each", { kind: "items", count: 2 }],
    ["node.started", "other"],
    ["node.started", "each[1]/a"],
    ["node.started", "each[0]/a"],
  ]);
  const nodes = (toggled) => timelineRows(log, new Set(toggled)).map(({ visit }) => visit.node);
  expect(nodes([])).toEqual(["each", "each[0]/a", "each[1]/a", "other"]);
  expect(nodes(["each"])).toEqual(["each", "other"]);
});

test("a field's history names the inner writer once, and skips a namesake in other state", () => {
  const inner = { nodes: [{ id: "a", type: "set" }], edges: [] };
  const document = {
    state: { n: { type: "integer" } },
    edges: [],
    nodes: [
      { id: "shared", type: "subgraph", config: { graph: inner } },
      {
        id: "apart",
        type: "subgraph",
        config: { graph: { ...inner, state: { n: { type: "integer" } } } },
      },
    ],
  };
  const wrote = (node, n) => ["node.finished", node, finished({ writes: { n } })];
  const log = fold([
    wrote("shared/a", 1),
    wrote("shared", 1),
    ["state.edited", null, { scope: "", values: { n: 5 } }],
    wrote("apart/a", 2),
    wrote("apart", 3),
  ]);
  expect(
    fieldHistory(log, document, "", "n").map(({ visit, value }) => [visit?.node, value]),
  ).toEqual([
    ["shared/a", 1],
    [undefined, 5],
    ["apart", 3],
  ]);
});

test("two runs line up by node, whichever parallel step came first", () => {
  const visits = (...steps) =>
    steps.flatMap((nodes, step) => nodes.map((node) => ({ node, step })));
  const pairs = alignVisits(visits(["start"], ["a", "b"], ["yes"]), visits(["b", "a"], ["no"]));
  expect(pairs.map((pair) => pair.map((visit) => visit?.node ?? "-").join(" "))).toEqual([
    "start -",
    "a a",
    "b b",
    "yes -",
    "- no",
  ]);
});

test("a write to a chat appends, or replaces the message with its id", () => {
  const known = toMessages([{ role: "assistant", content: "Draft", id: "1" }]);
  const merged = mergeMessages(
    known,
    toMessages(["Thanks", { role: "assistant", content: "Final", id: "1" }]),
  );
  expect(merged.map(({ role, text }) => `${role}: ${text}`)).toEqual([
    "assistant: Final",
    "user: Thanks",
  ]);
});
