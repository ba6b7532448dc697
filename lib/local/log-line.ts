export type JsonLine = Readonly<Record<string, unknown>>;

/** A line of the function's log, parsed if it is a JSON object. */
export function parseJsonLine(line: string): JsonLine | undefined {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
