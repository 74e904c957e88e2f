export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.round(minutes / 1440)} days`;
}

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** `ahead` is for a deadline, where seconds matter and the time can't be past. */
export function formatRelative(time: number, now: number, ahead = false): string {
  const seconds = (time - now) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  if (unit) return relative.format(Math.round(seconds / unit[1]), unit[0]);
  return ahead ? relative.format(Math.max(0, Math.ceil(seconds)), "second") : "just now";
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** `needs_changes` as a label: "Needs changes". */
export function sentenceCase(name: string): string {
  return name.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());
}

/** Enough of an id to tell runs apart. Its end is used, since ids may start with their time. */
export function shortId(id: string): string {
  return id.slice(-6);
}

/** A thread's name if someone chose it, and the end of its id if the server made it up. */
export function threadLabel(thread: string): string {
  return /^[0-9a-f-]{20,}$/.test(thread) ? shortId(thread) : thread;
}
