/** Most messages have no attributes, so the empty case is kept cheap. */
export function mapValues<From, To>(
  from: Readonly<Record<string, From>>,
  map: (value: From, name: string) => To,
): Record<string, To> {
  if (Object.keys(from).length === 0) return {};
  return Object.fromEntries(Object.entries(from).map(([name, value]) => [name, map(value, name)]));
}
