/** A LangGraph program's `interrupt()` is an approval that asks for a value, not for a choice. */
import type { Approval } from "@/api/types";
import { objectFrom } from "@/json";
import type { JsonObject } from "@/model/document";
import { blankValue, isObject, shapeOfField } from "@/model/values";
import type { AnswerDraft } from "./answerDraft";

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
