import type { Json } from "@/model/document";
import { isFile, withFileNames } from "@/model/files";
import { unmarked } from "@/model/marks";
import { isObject, plainText } from "@/model/values";

const MOST = 120;

const shortened = (value: Json) => plainText(withFileNames(unmarked(value))).slice(0, MOST);

/** A value on one line. Named values, such as a step's writes, each get a share of it. */
export function valueSummary(value: Json): string {
  if (!isObject(value) || isFile(value)) return shortened(value);
  return Object.entries(value)
    .filter(([, item]) => item !== "")
    .map(([name, item]) => `${name}: ${shortened(item)}`)
    .join(" · ");
}
