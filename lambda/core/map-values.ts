export function mapValues<From, To>(
  from: Readonly<Record<string, From>>,
  map: (value: From, name: string) => To,
): Record<string, To> {
  const entries = Object.entries(from);
  return entries.length === 0 ? {} : Object.fromEntries(entries.map(([name, value]) => [name, map(value, name)]));
}
