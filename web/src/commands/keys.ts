/** Shortcuts are written as `Mod+Shift+Z`, where Mod is ⌘ on Apple's systems and Ctrl elsewhere. */

const IS_APPLE = /Mac|iPhone|iPad/.test(globalThis.navigator?.userAgent ?? "");

const SHOWN: Record<string, string> = {
  Mod: IS_APPLE ? "⌘" : "Ctrl",
  Shift: IS_APPLE ? "⇧" : "Shift",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

export function formatKeys(keys: string): string {
  return keys
    .split(/\+(?=.)/)
    .map((key) => SHOWN[key] ?? key)
    .join(IS_APPLE ? "" : "+");
}

type Pressed = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

export function matchesKeys(event: Pressed, keys: string): boolean {
  const parts = keys.split(/\+(?=.)/);
  const key = parts.at(-1) ?? "";
  // A layout without Latin letters still has their keys.
  const typed = /^[^ -~]$/.test(event.key) ? event.code.replace(/^Key/, "") : event.key;
  // Layouts differ in which symbols and digits need Shift.
  const isSymbol = /^[^A-Z]$/.test(key);
  return (
    typed.toLowerCase() === key.toLowerCase() &&
    !event.altKey &&
    parts.includes("Mod") === (event.ctrlKey || event.metaKey) &&
    (isSymbol || parts.includes("Shift") === event.shiftKey)
  );
}
