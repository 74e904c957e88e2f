import type { ListedFunction } from "@/api/project";
import { isRecord, type Fields, type JsonObject } from "@/model/document";
import { cleanName, nameProblem } from "@/model/names";
import { callsFunction, useCatalog } from "@/stores/catalog";
import type { Placement } from "@/stores/editor";
import { useView } from "@/stores/view";
import { addNode } from "./add";

/** A function that was typed by name has no known parameters. */
export type ChosenFunction = Pick<ListedFunction, "reference"> & { parameters?: string[] };

export const nameIn = (reference: string): string => reference.split(":").at(-1) ?? "";

/** Each parameter keeps its expression, or else gets the field of the same name. */
export function inputsFor(
  { parameters }: ChosenFunction,
  fields: Fields,
  old: unknown,
): JsonObject {
  const kept = (isRecord(old) ? old : {}) as JsonObject;
  if (!parameters) return kept;
  return Object.fromEntries(
    parameters.flatMap((name) => {
      if (Object.hasOwn(kept, name)) return [[name, kept[name] ?? ""]];
      return Object.hasOwn(fields, name) ? [[name, name]] : [];
    }),
  );
}

export function addFunction(chosen: ChosenFunction, placement: Placement): void {
  const info = [...useCatalog.getState().types.values()].find(callsFunction);
  const name = cleanName(nameIn(chosen.reference));
  const inputs = inputsFor(chosen, useView.getState().fields, {});
  const config = { function: chosen.reference, inputs };
  if (info) addNode(info, placement, nameProblem(name, []) ? undefined : name, config);
}
