/** Merges two edits of one document. Where both changed the same value, there is no merge. */
import { isRecord, objectFrom, sameJson } from "@/json";
import { edgeKey, type Graph, type WorkflowDocument } from "./document";
import { groupBy } from "./loops";
import { breaksNames } from "./mergeNames";
import { sameValue } from "./values";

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

/** Order can matter, as for a schema's properties. Mine counts if I did more than append or delete. */
function keysInOrder(sides: Sides<Fields>): string[] {
  const [base, mine, theirs] = each(sides, Object.keys);
  const appended = new Set([...base.filter((key) => Object.hasOwn(sides[1], key)), ...mine]);
  const hasOwnOrder = [...appended].some((key, index) => key !== mine[index]);
  return [...new Set(hasOwnOrder ? [...mine, ...theirs] : [...theirs, ...mine])];
}

/** Merges objects key by key. Anything else, such as a text or a list, is one value. */
function byKey(ruleFor: (key: string) => Merge | undefined = () => undefined): Merge {
  return ([base = {}, mine, theirs]) => {
    if (!isRecord(base) || !isRecord(mine) || !isRecord(theirs)) throw new Conflict();
    const entries = keysInOrder([base, mine, theirs]).map((key) => {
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
const sameButPosition = (a: unknown, b: unknown) =>
  sameValue({ ...(a as Fields), position: null }, { ...(b as Fields), position: null });

/** For a node or a field that both sides have. */
function requireSameThing([base, mine, theirs]: Sides): void {
  // Two new ones may have got the same name by chance.
  if (!base && !sameButPosition(mine, theirs)) throw new Conflict();
  // The settings of one type mean nothing to another.
  if ((mine as Fields).type !== (theirs as Fields).type) throw new Conflict();
}

const mergeNode: Merge = (sides) => {
  const [base, mine, theirs] = sides;
  if (mine && theirs) {
    requireSameThing(sides);
    return byKey((key) => NODE_RULES.get(key))(sides);
  }
  // One side deleted the node, which loses nothing if the other only moved it.
  if (!sameButPosition(base, mine ?? theirs)) throw new Conflict();
  return undefined;
};

const mergeField: Merge = (sides) => {
  if (sides[1] && sides[2]) requireSameThing(sides);
  return byKey()(sides);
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
  ["state", byKey(() => mergeField)],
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

/** Null if the edits conflict. */
export function mergeDocuments(
  base: WorkflowDocument,
  mine: WorkflowDocument,
  theirs: WorkflowDocument,
): WorkflowDocument | null {
  try {
    return either([base, mine, theirs], (sides) => {
      // A rename rewrites every use of a name, and the other side may have added one.
      if (!sameJson(mine.renames ?? [], theirs.renames ?? [])) throw new Conflict();
      const merged = mergeGraph(sides) as WorkflowDocument;
      // Not every rename is recorded.
      if (breaksNames(base, [mine, theirs], merged)) throw new Conflict();
      return merged;
    }) as WorkflowDocument;
  } catch (error) {
    if (error instanceof Conflict) return null;
    throw error;
  }
}
