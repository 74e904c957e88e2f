import type { Json } from "@/model/document";
import type { Shape } from "@/model/values";

export interface EditorProps<Value = Json | undefined> {
  shape: Shape;
  value: Value;
  /** Gets undefined only when `optional`, for a value that was cleared. */
  onChange: (value: Json | undefined) => void;
  /** The accessible name, which nested controls extend. */
  label: string;
  id?: string;
  optional?: boolean;
}

/** What a cleared control stands for. */
export function clearedValue({ shape, optional }: Pick<EditorProps, "shape" | "optional">) {
  return { allowed: Boolean(optional || shape.nullable), value: optional ? undefined : null };
}
