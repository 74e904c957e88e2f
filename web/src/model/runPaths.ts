/** A run names nodes by path: `outer/inner`, and inside a map `each[2]/inner`. */

/** The graph that a node ran in: `each[2]` for `each[2]/inner`, and "" at the top. */
export function scopeOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nodeIdOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function documentPath(path: string): string {
  return path.replace(/\[\d+\]/g, "");
}

/** Splits the scope `outer/each[2]` into its node and, if that is a map, the item's index. */
export function splitScope(scope: string): { owner: string; item: number | null } {
  const match = /\[(\d+)\]$/.exec(scope);
  return match
    ? { owner: scope.slice(0, match.index), item: Number(match[1]) }
    : { owner: scope, item: null };
}

/** The id of the visit that a scope runs in. A scope's key is that id, then `~ITEM~INPUTS[~CALLED]`. */
export function holderOf(scopeKey: string): string {
  return scopeKey.replace(/~[^/]*$/, "");
}
