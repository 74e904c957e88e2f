import { END, START } from "./document";

const IDENTIFIER = /^\p{XID_Start}\p{XID_Continue}*$/u;

export const PYTHON_KEYWORDS = new Set(
  (
    "False None True and as assert async await break class continue def del elif else except " +
    "finally for from global if import in is lambda nonlocal not or pass raise return try while " +
    "with yield"
  ).split(" "),
);

/** A typed name as it will be stored. Full-width letters from an IME become their plain forms. */
export function cleanName(typed: string): string {
  return typed.normalize("NFKC").trim().replace(/\s+/g, "_");
}

/** Why `name` can't name a field, node or port, if it can't. */
export function nameProblem(name: string, taken: Iterable<string> = []): string | undefined {
  if (!name) return "Enter a name.";
  if (!IDENTIFIER.test(name)) return "Use letters, digits and _, and start with a letter.";
  if (PYTHON_KEYWORDS.has(name)) return `“${name}” is a Python keyword. Choose another name.`;
  if (new Set(taken).has(name)) return `“${name}” is already in use.`;
  return undefined;
}

export function nodeIdProblem(id: string, taken: Iterable<string>): string | undefined {
  return nameProblem(id, [...taken, START, END]);
}

/** `wanted` if it is free, else `wanted_2`, `wanted_3` and so on. */
export function freeName(wanted: string, taken: Iterable<string>): string {
  const used = new Set(taken);
  if (!used.has(wanted) && !PYTHON_KEYWORDS.has(wanted)) return wanted;
  const stem = wanted.replace(/_\d+$/, "");
  let count = 2;
  while (used.has(`${stem}_${count}`)) count++;
  return `${stem}_${count}`;
}
