/** The node types that the server offers. */
import { create } from "zustand";
import { api } from "@/api";
import type { NodeTypeInfo } from "@/api/types";
import { holdsArguments, settingWithRole, type SettingSchema } from "@/model/settings";

export const useCatalog = create<{ types: ReadonlyMap<string, NodeTypeInfo> }>(() => ({
  types: new Map(),
}));

export async function loadCatalog(): Promise<void> {
  const { items } = await api.nodeTypes();
  useCatalog.setState({ types: new Map(items.map((info) => [info.type, info])) });
}

export const typeInfo = (type: string): NodeTypeInfo | undefined =>
  useCatalog.getState().types.get(type);

export const useTypeInfo = (type: string): NodeTypeInfo | undefined =>
  useCatalog((state) => state.types.get(type));

export const schemaOf = (info: NodeTypeInfo): SettingSchema => info.schema;

export const callsFunction = (info: NodeTypeInfo): boolean =>
  Object.values(schemaOf(info).properties ?? {}).some(holdsArguments);

/** The type that just holds a graph: it needs no other setting. */
export function wrapperType(): NodeTypeInfo | undefined {
  return [...useCatalog.getState().types.values()].find(
    (info) => settingWithRole(schemaOf(info), "graph") && !schemaOf(info).required?.length,
  );
}
