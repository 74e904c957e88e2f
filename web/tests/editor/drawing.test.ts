import { describe, expect, test } from "vitest";
import { portY } from "@/model/cards";
import { boundsOf, crosses, inflate, overlaps, segmentsOf } from "@/model/geometry";
import { createRouter } from "@/model/routing";
import { rectsOf } from "@/model/scene";
import { graphOf, randomGraph, sceneOf, seeded } from "./graphs";

const NO_HURRY = { timeout: 120_000 };
const SEEDS = Array.from({ length: 60 }, (_, seed) => seed);

function wiresOf(scene) {
  return [...scene.wires.values()].map(({ key, edge }) => {
    const [a, b] = [scene.cards.get(edge.source), scene.cards.get(edge.target)];
    const from = { x: a.rect.x + a.rect.width, y: a.rect.y + portY(a.shape, edge.port ?? "out") };
    return { key, from, to: { x: b.rect.x, y: b.rect.y + b.shape.inputY } };
  });
}

function expectClearWires(scene) {
  const wires = wiresOf(scene);
  const routes = createRouter()(rectsOf(scene.cards), wires);
  for (const { key, from, to } of wires) {
    const points = routes.get(key);
    expect([points[0], points.at(-1)]).toEqual([from, to]);
    expect(points.at(-2).x, "the arrow points into the card").toBeLessThan(to.x);
    for (const [a, b] of segmentsOf(points)) expect(a.x === b.x || a.y === b.y).toBe(true);
    const hit = [...scene.cards.values()].filter(({ rect }) => crosses(points, rect));
    expect(hit.map((card) => `${key} crosses ${card.key}`)).toEqual([]);
  }
}

describe("layout", NO_HURRY, () => {
  test("keeps cards apart and wires clear of them", () => {
    for (const seed of SEEDS) {
      const scene = sceneOf(randomGraph(seed));
      const rects = [...rectsOf(scene.cards).values()];
      for (const rect of rects)
        expect(rects.filter((other) => overlaps(inflate(rect, 24), other))).toEqual([rect]);
      expectClearWires(scene);
    }
  });

  test("stacks branches in the order of their ports", () => {
    const graph = graphOf("START>r r.first>z r.second>a");
    graph.nodes.reverse();
    const { cards } = sceneOf(graph);
    expect(cards.get("z").rect.y).toBeLessThan(cards.get("a").rect.y);
  });

  test("marks the edge that closes a loop, and lays the rest out forwards", () => {
    const { cards, wires } = sceneOf(graphOf("START>a a>b b.no>a b.yes>END"));
    expect([...wires.values()].filter((wire) => wire.closesLoop).map((wire) => wire.key)).toEqual([
      "b.no>a",
    ]);
    expect(cards.get("a").rect.x).toBeLessThan(cards.get("b").rect.x);
  });

  test("wraps a long chain into rows", () => {
    const { cards } = sceneOf(graphOf("START>a a>b b>c c>d d>e e>f f>g g>h h>END"));
    expect(boundsOf(rectsOf(cards).values()).width).toBeLessThan(1500);
  });

  test("leaves placed nodes alone, and what it placed before", () => {
    const graph = graphOf("START>a a>b b>END");
    graph.nodes[0].position = [500, 300];
    const first = sceneOf(graph);
    expect(first.cards.get("a").rect).toMatchObject({ x: 500, y: 300 });
    expect(first.cards.get("b").rect.x).toBeGreaterThan(700);
    const moved = { ...graph, nodes: [{ ...graph.nodes[0], position: [0, 0] }, graph.nodes[1]] };
    expect(sceneOf(moved, first).cards.get("b")).toBe(first.cards.get("b"));
  });

  test("draws a stand-in for a node that only an edge names", () => {
    const graph = graphOf("START>a");
    graph.edges.push({ source: "a", target: "gone" }, { source: "END", target: "START" });
    expect(sceneOf(graph).cards.get("gone").kind).toBe("missing");
  });
});

describe("wires", NO_HURRY, () => {
  function scattered(seed) {
    const [graph, random] = [randomGraph(seed), seeded(seed)];
    const cells = Array.from({ length: 25 }, (_, cell) => cell);
    const place = () => {
      const [cell] = cells.splice(random(cells.length), 1);
      return [(cell % 5) * 330 + random(70), Math.floor(cell / 5) * 280 + random(60)];
    };
    for (const node of graph.nodes) node.position = place();
    return { ...graph, terminals: { START: place(), END: place() } };
  }

  test("keep clear of cards wherever those are put", () => {
    for (const seed of SEEDS) expectClearWires(sceneOf(scattered(seed)));
  });

  test("after a move are the same as if routed afresh", () => {
    for (const seed of SEEDS) {
      const [graph, route] = [scattered(seed), createRouter()];
      const before = sceneOf(graph);
      route(rectsOf(before.cards), wiresOf(before));
      graph.nodes[1].position = graph.nodes[1].position.map((value) => value + 90);
      const after = sceneOf(graph);
      const inputs = [rectsOf(after.cards), wiresOf(after)];
      expect(route(...inputs)).toEqual(createRouter()(...inputs));
    }
  });

  test("of nested loops run in lanes of their own", () => {
    const graph = graphOf("a>b b>c c.inner>b c>d d.outer>a");
    graph.nodes.forEach((node, index) => (node.position = [index * 288, 0]));
    const scene = sceneOf(graph);
    const routes = createRouter()(rectsOf(scene.cards), wiresOf(scene));
    expect(routes.get("c.inner>b")[2].y).not.toBe(routes.get("d.outer>a")[2].y);
  });
});
