import { makeEdge } from "@/model/document";
import { buildScene } from "@/model/scene";

/** A graph from text such as "START>a a.yes>b b>END". */
export function graphOf(text) {
  const edges = text.split(/\s+/).map((part) => {
    const [from, target] = part.split(">");
    const [source, port = "out"] = from.split(".");
    return makeEdge(source, port, target);
  });
  const ids = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
  const nodes = [...ids]
    .filter((id) => !/^(START|END)/.test(id))
    .map((id) => ({ id, type: "set" }));
  return { nodes, edges };
}

export function edgesOf(graph) {
  return graph.edges
    .map(({ source, port, target }) => `${source}${port ? `.${port}` : ""}>${target}`)
    .sort();
}

/** Each node has the ports that its edges use. */
export function sceneOf(graph, previous) {
  const outlineOf = ({ id }) => {
    const used = graph.edges.filter((edge) => edge.source === id).map((edge) => edge.port ?? "out");
    const summary = [{ kind: "text", text: "word ".repeat(id.length * 4) }];
    return { ports: used.length ? [...new Set(used)] : ["out"], reads: [], writes: [], summary };
  };
  return buildScene(graph, outlineOf, previous);
}

export function seeded(seed) {
  let state = seed * 7919 + 1;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

/** Forks, routers, long edges and loops. */
export function randomGraph(seed) {
  const random = seeded(seed);
  const count = 3 + random(14);
  const port = () => ["", "", ".yes", ".no"][random(4)];
  const parts = new Set(["START>n0", `n${count - 1}>END`]);
  for (let index = 1; index < count; index++) {
    parts.add(`n${Math.max(0, index - 1 - random(3))}${port()}>n${index}`);
    if (random(3) === 0) parts.add(`n${index}${port()}>n${random(count)}`);
  }
  return graphOf([...parts].join(" "));
}
