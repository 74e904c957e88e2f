/** Finds where a merge uses a name that one of its two edits renamed or deleted. */
import { isRecord } from "@/json";
import { END, isEnd, isTerminal, type Graph, type WorkflowEdge } from "./document";
import { allNodes, findNode, graphAt, inlineGraph, joinPath } from "./graphs";

/** Every key and every text in a value. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isRecord(value) ? textsIn(Object.entries(value)) : [];
}

/** Only the server reads Python, so a word in prose counts too. At worst, that asks the user in vain. */
const mentions = (value: unknown, name: string) =>
  textsIn(value).filter((text) => text === name || text.split(/\P{IDC}+/u).includes(name));

function graphsIn(root: Graph): [path: string, graph: Graph][] {
  const inner = allNodes(root).flatMap(({ path, node }) => {
    const graph = inlineGraph(node);
    return graph ? [[path, graph] satisfies [string, Graph]] : [];
  });
  return [["", root], ...inner];
}

const fieldsAndExits = ({ state, edges }: Graph) => [
  ...Object.keys(state ?? {}),
  ...edges.map(({ target }) => target).filter((id) => isEnd(id) && id.includes(":")),
];

/** Whether `merged` has a use, which `side` lacks, of a field or an exit that `side` took away. */
function usesRemovedName(base: Graph, side: Graph, merged: Graph): boolean {
  const removed = graphsIn(base).flatMap(([path, graph]) => {
    const edited = graphAt(side, path);
    const left = new Set(fieldsAndExits(edited ?? graph));
    return fieldsAndExits(graph).filter((name) => !left.has(name));
  });
  return removed.some((name) => {
    const [known, uses] = [mentions(side, name), mentions(merged, name)];
    return uses.length > known.length || uses.some((text) => !known.includes(text));
  });
}

/** Whether the settings of the edge's source have its port, as a case, a choice or an inner exit. */
const namesPort = (graph: Graph, { source, port }: WorkflowEdge) =>
  port !== undefined &&
  textsIn(findNode(graph, source)?.config).some((text) => [port, `${END}:${port}`].includes(text));

/** The nodes that edges name but that don't exist, and the ports that their node named only in `base`. */
function looseEnds(base: Graph, root: Graph): string[] {
  return graphsIn(root).flatMap(([path, graph]) => {
    const [ids, before] = [new Set(graph.nodes.map(({ id }) => id)), graphAt(base, path)];
    const ends = graph.edges.flatMap(({ source, target }) => [source, target]);
    const ports = graph.edges
      .filter((edge) => before && namesPort(before, edge) && !namesPort(graph, edge))
      .map(({ source, port }) => `${source}.${port}`);
    const nodes = ends.filter((id) => !isTerminal(id) && !ids.has(id));
    return [...nodes, ...ports].map((end) => joinPath(path, end));
  });
}

export function breaksNames(base: Graph, sides: Graph[], merged: Graph): boolean {
  const known = new Set(sides.flatMap((side) => looseEnds(base, side)));
  return (
    looseEnds(base, merged).some((end) => !known.has(end)) ||
    sides.some((side) => usesRemovedName(base, side, merged))
  );
}
