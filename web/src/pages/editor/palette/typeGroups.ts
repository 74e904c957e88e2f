import type { NodeTypeInfo } from "@/api/types";
import { groupBy } from "@/model/loops";
import { PROGRAM_NODE } from "@/model/programs";
import { useCatalog } from "@/stores/catalog";

/** The server's built-in categories, in the palette's order. Other categories come after them. */
// eslint-disable-next-line lingui/no-unlocalized-strings -- compared with the server's values
const CATEGORIES = ["Models", "People", "Logic", "Data", "Flow"];

const placeOf = ({ category }: NodeTypeInfo) =>
  CATEGORIES.includes(category) ? CATEGORIES.indexOf(category) : CATEGORIES.length;

const endsRun = ({ ports }: NodeTypeInfo) => Number(ports.length === 0);

export function useTypeGroups(): [category: string, types: NodeTypeInfo[]][] {
  // Only importing a program makes its nodes.
  const types = [...useCatalog((state) => state.types).values()].filter(
    ({ type }) => type !== PROGRAM_NODE,
  );
  return [
    ...groupBy(
      types.sort((a, b) => placeOf(a) - placeOf(b) || endsRun(a) - endsRun(b)),
      (info) => info.category,
    ),
  ];
}

/** The kind of data that a drag from the palette carries: a node type's name. */
export const TYPE_DRAG = "application/x-graphwright-type";
