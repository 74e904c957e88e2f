/** A LangGraph program's `interrupt()` is an approval that asks for a value, not for a choice. */
import { t } from "@lingui/core/macro";
import type { Approval } from "@/api/types";
import { objectFrom } from "@/json";
import type { Json, JsonObject } from "@/model/document";
import { blankValue, isObject, kindOf, shapeOfField } from "@/model/values";
import type { Option } from "@/ui";
import type { AnswerDraft } from "./answerDraft";

/** The ways to give an answer, each of which decides its type. */
export type Way = "string" | "boolean" | "number" | "json";

export const ways = (): Option<Way>[] => [
  { value: "string", label: t`Text` },
  { value: "boolean", label: t`Yes/no` },
  { value: "number", label: t`Number` },
  { value: "json", label: t`JSON` },
];

export function wayOf(value: Json): Way {
  const kind = kindOf(value ?? "");
  return kind === "string" || kind === "boolean" || kind === "number" ? kind : "json";
}

export const typeOfAnswer = (value: Json): string =>
  ways().find((way) => way.value === (value === null ? "json" : wayOf(value)))?.label ?? "";

export const isInterrupt = ({ choices, edit, fields }: Approval): boolean =>
  choices.join() === "answered" && edit.join() === "answer" && fields.answer?.type === "any";

/** What the program shows, without the part that is the question. */
export function interruptValues({ values, message }: Approval): JsonObject {
  const { answer: _answer, ...shown } = values;
  const isOnlyValue = Object.keys(shown).length === 1;
  if (!(isOnlyValue && isObject(shown.value))) return shown;
  return objectFrom(Object.entries(shown.value).filter(([, item]) => item !== message));
}

/** A schema's form starts filled in, and what it shows is sent even if nobody touches it. */
export function withFirstAnswer(approval: Approval, draft: AnswerDraft): AnswerDraft {
  const shape = shapeOfField(approval.fields.answer);
  const isForm = isInterrupt(approval) && (shape.kind === "object" || shape.kind === "list");
  if (!isForm || approval.values.answer !== null || "answer" in draft.edits) return draft;
  return { ...draft, edits: { answer: blankValue(shape) } };
}
