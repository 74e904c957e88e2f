/** Hands dropped and pasted files to the control that they are meant for. */
import { useEffect, useEffectEvent, type RefObject } from "react";

interface Target {
  take: (files: File[]) => void;
  hasRoom: () => boolean;
}

const targets = new Map<Element, Target>();
const TARGET_SELECTOR = "[data-takes-files]";
const FORM_SELECTOR = "form, [role=dialog]";

/** The element has `data-drop` while files are dragged over it. */
export function useFileTarget(
  ref: RefObject<HTMLElement | null>,
  onFiles: (files: File[]) => void,
  isFull = false,
): void {
  const take = useEffectEvent(onFiles);
  const hasRoom = useEffectEvent(() => !isFull);
  useEffect(() => {
    const element = ref.current!;
    element.toggleAttribute("data-takes-files", true);
    targets.set(element, { take: (files) => take(files), hasRoom: () => hasRoom() });
    return () => {
      element.toggleAttribute("data-takes-files", false);
      targets.delete(element);
    };
  }, [ref]);
}

const targetsIn = (area: ParentNode | null) =>
  [...(area?.querySelectorAll(TARGET_SELECTOR) ?? [])].filter((one) => !one.closest(":disabled"));

/** A form with one control for files takes them anywhere. */
function dropTarget({ target }: DragEvent): Element | undefined {
  if (!(target instanceof Element) || target.closest("fieldset:disabled")) return undefined;
  const inForm = targetsIn(target.closest(FORM_SELECTOR));
  return target.closest(TARGET_SELECTOR) ?? (inForm.length === 1 ? inForm[0] : undefined);
}

function pasteTarget(focused: Element): Element | undefined {
  const near = targetsIn(focused.closest(FORM_SELECTOR) ?? document);
  return (
    focused.closest(TARGET_SELECTOR) ??
    near.findLast((one) => one.matches(":hover")) ??
    near.find((one) => targets.get(one)?.hasRoom())
  );
}

function onDrag(event: DragEvent): void {
  // Another part of the page may have taken it.
  if (!event.dataTransfer?.types.includes("Files") || event.defaultPrevented) return;
  // Otherwise the browser would leave the page to show a file that is dropped beside a control.
  event.preventDefault();
  const target = dropTarget(event);
  for (const one of targets.keys())
    one.toggleAttribute("data-drop", one === target && event.type === "dragover");
  event.dataTransfer.dropEffect = target ? "copy" : "none";
  if (target && event.type === "drop") targets.get(target)?.take([...event.dataTransfer.files]);
}

function onPaste(event: ClipboardEvent): void {
  const { files = [], types = [] } = event.clipboardData ?? {};
  const focused = document.activeElement ?? document.body;
  // Cells and paragraphs that are copied from an office program come with a picture of themselves.
  const isText = types.includes("text/plain") && types.includes("text/html");
  const isTyping = focused.matches("textarea, input:not([type=file]), [contenteditable]");
  const target = files.length > 0 && !(isText && isTyping) && pasteTarget(focused);
  if (!target) return;
  event.preventDefault();
  event.stopPropagation();
  targets.get(target)?.take([...files]);
}

export function listenForFiles(): void {
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag);
  addEventListener("paste", onPaste, { capture: true });
}
