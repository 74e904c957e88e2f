import { t } from "@lingui/core/macro";
import type { Visit } from "@/model/runVisit";

/** The badge and the explanation for a mark. A node type may give any mark, which shows as it is. */
export function wordsForMark(mark: string): { label: string; about?: string } {
  switch (mark) {
    case "cut":
      return {
        label: t`cut short`,
        about: t`The model reached its limit of tokens, so the reply lacks its end. Raise “Longest reply”.`,
      };
    case "fallback":
      return {
        label: t`fallback`,
        about: t`The first service failed, so the fallback connection answered.`,
      };
    case "last-turn":
      return {
        label: t`out of turns`,
        about: t`The agent was at the end of its turns or its budget, and answered from what it had.`,
      };
    case "shortened":
      return {
        label: t`results shortened`,
        about: t`To save room, the model saw only the start of some tool results.`,
      };
    case "warnings":
      return {
        label: t`warnings`,
        about: t`Reading the file left something out, or assumed something.`,
      };
    case "pdf-as-text":
      return {
        label: t`PDF as text`,
        about: t`The model takes no PDFs, so it got the text, without pictures or layout.`,
      };
    case "pdf-as-images":
      return {
        label: t`PDF as images`,
        about: t`The model takes no PDFs, so it got the scanned pages as images.`,
      };
    case "image-changed":
      return {
        label: t`image converted`,
        about: t`The model got a copy of an image that was turned, converted or scaled for it.`,
      };
    case "file-in-part":
      return {
        label: t`file in part`,
        about: t`The model got only a part of a file.`,
      };
    case "file-not-shown":
      return {
        label: t`file not shown`,
        about: t`The model got only the name of a file.`,
      };
    default:
      return { label: mark };
  }
}

const FILE_MARKS = [
  "warnings",
  "pdf-as-text",
  "pdf-as-images",
  "image-changed",
  "file-in-part",
  "file-not-shown",
];

/** A visit's own warnings say more than their mark does. A cache hit has only the mark. */
export function warningsOf({ marks, warnings }: Visit): string[] {
  const others = marks.filter((mark) => !FILE_MARKS.includes(mark) || !warnings.length);
  return [...others.flatMap((mark) => wordsForMark(mark).about ?? []), ...warnings];
}
