export interface Searchable {
  label: string;
  /** Also searched, but a match here counts for less. */
  keywords?: string;
}

const fold = (text: string) => text.normalize("NFKC").toLowerCase();

/** The items that hold every word of the query, best first. Ties keep their order. */
export function search<T extends Searchable>(items: readonly T[], query: string): T[] {
  const wanted = fold(query).trim();
  const words = wanted.split(/\s+/);
  const rank = (item: T) => {
    const [label, keywords] = [fold(item.label), fold(item.keywords ?? "")];
    return [
      label === wanted,
      label.startsWith(wanted),
      keywords.split(" ")[0] === wanted,
      label.includes(wanted),
      words.every((word) => label.includes(word) || keywords.includes(word)),
    ].indexOf(true);
  };
  return items
    .map((item) => ({ item, rank: rank(item) }))
    .filter((entry) => entry.rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map((entry) => entry.item);
}
