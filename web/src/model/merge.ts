/** Merges two edits of one document. Where both changed the same value, there is no merge. */
import { isRecord, objectFrom, sameJson } from "@/json";
import { edgeKey, isTerminal, type Graph, type WorkflowDocument } from "./document";
import { inlineGraph } from "./graphs";
import { groupBy } from "./loops";

class Conflict extends Error {}

/** A part of the document: before both edits, and after each. `undefined` if it isn't there. */
type Sides<T = unknown> = [base: T, mine: T, theirs: T];
type Merge = (sides: Sides) => unknown;
type Fields = Record<string, unknown>;

const each = <A, B>(sides: Sides<A>, change: (side: A) => B) => sides.map(change) as Sides<B>;

/** `sameJson` alone takes a missing value for null. */
const isSame = (a: unknown, b: unknown) => typeof a === typeof b && sameJson(a, b);

/** Takes the side that changed. Only if both did, it calls `merge`. */
function either(sides: Sides, merge: Merge): unknown {
  const [base, mine, theirs] = sides;
  if (isSame(base, mine) || isSame(mine, theirs)) return theirs;
  return isSame(base, theirs) ? mine : merge(sides);
}

/** Merges objects key by key. Anything else, such as a text or a list, is one value. */
function byKey(ruleFor: (key: string) => Merge | undefined = () => undefined): Merge {
  return ([base = {}, mine, theirs]) => {
    if (!isRecord(base) || !isRecord(mine) || !isRecord(theirs)) throw new Conflict();
    const entries = [...new Set([...Object.keys(theirs), ...Object.keys(mine)])].map((key) => {
      const sides = each([base, mine, theirs], (side) =>
        Object.hasOwn(side, key) ? side[key] : undefined,
      );
      return [key, either(sides, ruleFor(key) ?? byKey())] as const;
    });
    return objectFrom(entries.filter(([, value]) => value !== undefined));
  };
}

/** Merges lists whose items are told apart by `keyOf`. */
function byItem(keyOf: (item: never) => string, merge: Merge): Merge {
  const keyed = (list: unknown = []) => {
    if (!Array.isArray(list) || !list.every(isRecord)) throw new Conflict();
    const items = objectFrom(list.map((item) => [keyOf(item as never), item]));
    if (Object.keys(items).length < list.length) throw new Conflict();
    return items;
  };
  return (sides) => Object.values(byKey(() => merge)(each(sides, keyed)) as Fields);
}

const idOf = ({ id }: { id: string }) => id;
/** Where a card lies is no reason to ask. */
const keepMine: Merge = ([, mine, theirs]) => mine ?? theirs;
const withoutPosition = (node: unknown) => (isRecord(node) ? { ...node, position: null } : node);

const mergeNode: Merge = (sides) => {
  const [base, mine, theirs] = sides;
  if (mine && theirs) {
    if (!base && !sameJson(withoutPosition(mine), withoutPosition(theirs))) throw new Conflict();
    // The settings of one type mean nothing to another.
    if ((mine as Fields).type !== (theirs as Fields).type) throw new Conflict();
    return byKey((key) => NODE_RULES.get(key))(sides);
  }
  // One side deleted the node, which loses nothing if the other only moved it.
  if (!sameJson(withoutPosition(base), withoutPosition(mine ?? theirs))) throw new Conflict();
  return undefined;
};

const mergeGraph: Merge = byKey((key) => GRAPH_RULES.get(key));

const NODE_RULES = new Map<string, Merge>([
  ["position", keepMine],
  ["config", byKey((key) => (key === "graph" ? mergeGraph : undefined))],
]);

const GRAPH_RULES = new Map<string, Merge>([
  ["nodes", byItem(idOf, mergeNode)],
  [
    "notes",
    byItem(
      idOf,
      byKey((key) => (key === "position" ? keepMine : undefined)),
    ),
  ],
  ["edges", mergeEdges],
  ["terminals", ([base, mine = {}, theirs = {}]) => byKey(() => keepMine)([base, mine, theirs])],
]);

/** The edges of one port are one value. Two new targets of a port would make branches that nobody drew. */
function mergeEdges(sides: Sides): unknown {
  const lists = each(sides, (list = []) => {
    if (!Array.isArray(list) || !list.every(isRecord)) throw new Conflict();
    return list as unknown as Graph["edges"];
  });
  const portKey = (edge: Graph["edges"][number]) => edgeKey({ ...edge, target: "" });
  const byPort = each(lists, (edges) =>
    objectFrom([...groupBy(edges, portKey)].map(([port, own]) => [port, own.map(edgeKey).sort()])),
  );
  const kept = new Set(Object.values(byKey()(byPort) as Record<string, string[]>).flat());
  const [, mine, theirs] = lists;
  return [...theirs, ...mine].filter((edge) => kept.delete(edgeKey(edge)));
}

/** The paths of the nodes that edges name, but that don't exist. */
function missingNodes({ nodes, edges }: Graph, path = ""): string[] {
  const ids = new Set(nodes.map(idOf));
  const ends = edges.flatMap(({ source, target }) => [source, target]);
  return [
    ...ends.filter((id) => !isTerminal(id) && !ids.has(id)).map((id) => path + id),
    ...nodes.flatMap((node) => {
      const inner = inlineGraph(node);
      return inner ? missingNodes(inner, `${path}${node.id}/`) : [];
    }),
  ];
}

/** Null if the edits conflict. */
export function mergeDocuments(
  base: WorkflowDocument,
  mine: WorkflowDocument,
  theirs: WorkflowDocument,
): WorkflowDocument | null {
  try {
    const merged = either([base, mine, theirs], (sides) => {
      // A rename rewrites every use of a name, and the other side may have added one.
      if (!sameJson(mine.renames ?? [], theirs.renames ?? [])) throw new Conflict();
      return mergeGraph(sides);
    }) as WorkflowDocument;
    const known = new Set([...missingNodes(mine), ...missingNodes(theirs)]);
    return missingNodes(merged).every((path) => known.has(path)) ? merged : null;
  } catch (error) {
    if (error instanceof Conflict) return null;
    throw error;
  }
}
