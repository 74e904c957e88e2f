import type { Usage } from "@/api/types";
import type { Visit } from "./runVisit";

/** What the visits have spent together, or undefined if none called a model. */
export function totalUsage(visits: Iterable<Visit>): Usage | undefined {
  const parts = [...visits].flatMap(({ usage }) => usage ?? []);
  if (parts.length === 0) return undefined;
  const sum = (key: Exclude<keyof Usage, "estimated">) =>
    parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  return {
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    total_tokens: sum("total_tokens"),
    cost: parts.some(({ cost }) => typeof cost === "number") ? sum("cost") : undefined,
    estimated: parts.some(({ estimated }) => estimated),
  };
}

const dollars = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
  minimumFractionDigits: 2,
  roundingPriority: "morePrecision",
});

/** Such as "1,204 tokens · $0.0031". */
export function usageText({ total_tokens, cost, estimated }: Usage): string {
  const tokens = `${estimated ? "about " : ""}${total_tokens.toLocaleString()} tokens`;
  return typeof cost === "number" ? `${tokens} · ${dollars.format(cost)}` : tokens;
}
