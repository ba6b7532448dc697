const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['m', 60],
  ['s', 1],
] as const;

export const iso = (time: number): string => new Date(time).toISOString();

/** `45s`, `12m 5s`, `3h`, `10d 4h`. */
export function span(ms: number): string {
  const seconds = Math.max(Math.floor(ms / 1000), 0);
  const parts = UNITS.map(([unit, size], place) => ({
    unit,
    count: Math.floor((seconds % (UNITS[place - 1]?.[1] ?? Number.POSITIVE_INFINITY)) / size),
  }));
  const first = parts.findIndex(({ count }) => count > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .flatMap(({ count, unit }) => (count > 0 ? `${count}${unit}` : []))
    .join(' ');
}
