/** Midnight in the person's own time zone, `days` after the date. */
export function midnight(date: string, days: number): string | undefined {
  const time = new Date(`${date}T00:00`);
  time.setDate(time.getDate() + days);
  // A year that is still being typed, such as 0002, filters nothing.
  return time.getFullYear() >= 1970 ? time.toISOString() : undefined;
}
