import { expect, test } from "vitest";
import { compareRuns } from "@/model/runCompare";
import { inheritedVisits } from "@/model/runInheritance";
import { innerVisits } from "@/model/runLog";
import { timelineRows } from "@/model/runTimeline";
import { finished, fold } from "./runEvents";

function drawn(...chains) {
  const edges = chains.flatMap((chain) => {
    const ids = chain.split(" ");
    return ids.slice(1).map((target, index) => ({ source: ids[index], target }));
  });
  const nodes = edges.map(({ target }) => ({ id: target, type: "set" }));
  return { format: 1, branches: "independent", state: {}, nodes, edges };
}

/** `1.a` starts the visit to `a` at step 1, and `1.a=x` finishes it with a write. */
const ran = (text) =>
  fold(
    text.split(" ").map((word) => {
      const [, step, node, wrote] = /(\d+)\.(\w+)(?:=(.*))?/.exec(word);
      const place = { visit: `/${step}.${node}`, step: Number(step) };
      return wrote === undefined
        ? ["node.started", node, place]
        : ["node.finished", node, finished({ ...place, writes: { wrote } })];
    }),
  );
const visitsIn = (text) => [...ran(text).visits.values()];

const DIAMOND = drawn("START top a b c last", "top x y last");
const WHOLE = "1.top 1.top= 2.x 2.a 2.a= 3.b 3.b= 4.c 2.x= 3.y 3.y= 4.c= 5.last 5.last=";

test("the timeline keeps each branch together, in a lane if it has another beside it", () => {
  const lanes = (text, document) =>
    timelineRows(ran(text), new Set(), document)
      .map(({ visit, lanes }) => visit.node + lanes.map(({ number }) => number).join(""))
      .join(" ");
  expect(lanes(WHOLE, DIAMOND)).toBe("top a0 b0 c0 x1 y1 last");
  expect(lanes("1.a 1.a= 2.b 2.b= 3.c", drawn("START a b c"))).toBe("a b c");
  expect(lanes("1.a 1.a= 2.b 2.b= 3.c", drawn("START a new c"))).toBe("a b c");
});

test("a fork inherits the other branch whatever its steps, but for what it runs again", () => {
  const source = visitsIn(WHOLE);
  const start = source.find(({ node }) => node === "y");
  const inherited = (fork) =>
    inheritedVisits(source, visitsIn(fork), start, DIAMOND).map(({ node }) => node);
  expect(inherited("3.y")).toEqual(["top", "x", "a", "b", "c"]);
  expect(inherited("3.y 3.b")).toEqual(["top", "x", "a"]);
});

test("without its source, a fork's other branch is unknown and no difference", () => {
  const rows = compareRuns(visitsIn(WHOLE), visitsIn("3.y 3.y= 5.last 5.last="), [
    DIAMOND,
    DIAMOND,
  ]);
  expect(rows.filter((row) => !row.isUnknown).map(({ pair }) => pair[0].node)).toEqual([
    "y",
    "last",
  ]);
  expect(rows.some(({ differs }) => differs)).toBe(false);
});

test("passes that overtake each other beside a loop are compared pass by pass", () => {
  const document = drawn("START loop loop", "loop slow note");
  const passes = "1.loop 1.loop= 2.slow 2.loop 2.loop= 3.slow";
  const inOrder = visitsIn(`${passes} 2.slow=1 3.note 3.note=1 3.slow=2 4.note 4.note=2`);
  const overtaken = visitsIn(`${passes} 3.slow=2 4.note 4.note=2 2.slow=1 5.note 5.note=1`);
  const rows = compareRuns(inOrder, overtaken, [document, document]);
  expect(rows.filter(({ differs }) => differs)).toEqual([]);
});

const inPass = (pass) => ({ visit: `/${pass}.sub~~h/1.ask`, scope: `/${pass}.sub~~h` });
const TWO_PASSES = [
  ["node.started", "sub", { visit: "/2.sub" }],
  ["node.started", "sub", { visit: "/4.sub" }],
  ["node.started", "sub/ask", inPass(4)],
  ["node.started", "sub/ask", inPass(2)],
  ["approval.requested", "sub/ask", inPass(2)],
];

test("two visits to a subgraph overlap, and each has its own steps and status", () => {
  const log = fold(TWO_PASSES);
  const passes = ["/2.sub", "/4.sub"].map((id) => log.visits.get(id));
  expect(passes.map((pass) => innerVisits(log, pass).map(({ id }) => id))).toEqual([
    [inPass(2).visit],
    [inPass(4).visit],
  ]);
  expect(passes.map(({ status }) => status)).toEqual(["waiting", "running"]);
});

test("a node waits while any of its visits does, and goes on without the run resuming", () => {
  const waiting = fold([
    ...TWO_PASSES,
    ["node.finished", "sub/ask", finished(inPass(4))],
    ["node.finished", "sub", finished({ visit: "/4.sub" })],
  ]);
  expect(waiting.nodes.get("sub").status).toBe("waiting");
  const answered = fold([["node.finished", "sub/ask", finished(inPass(2))]], waiting);
  expect(answered.nodes.get("sub").status).toBe("running");
});
