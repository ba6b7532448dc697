/** These hold the request, the connection or a path of this machine, and say nothing of the fault. */
const LEFT_OUT = /^(_|stack$|config$|request$|req$|res$|options$|socket$|.*[hH]eaders?$|timings$|connection$|buffer)/;
const MAX_DEPTH = 3;

/** What was thrown as JSON: `$class` names its classes, and the rest are its fields, with those that getters give. */
export function shapeOf(value, depth = 0, above = []) {
  if (typeof value === 'string') return value.replaceAll(import.meta.dirname, '/app');
  if (value === null || ['number', 'boolean'].includes(typeof value)) return value;
  if (typeof value !== 'object' || above.includes(value) || ArrayBuffer.isView(value)) return undefined;
  const level = value instanceof Error ? 0 : depth;
  if (level >= MAX_DEPTH) return undefined;
  const within = (inner) => shapeOf(inner, level + 1, [...above, value]);
  if (Array.isArray(value)) return value.slice(0, 5).map(within);

  const classes = [];
  const names = new Set();
  for (let one = value; one && one !== Object.prototype; one = Object.getPrototypeOf(one)) {
    if (one !== value) classes.push(one.constructor.name);
    for (const name of Object.getOwnPropertyNames(one))
      if (!LEFT_OUT.test(name) && !/^[A-Z_]+_ERR$/.test(name)) names.add(name);
  }
  const fields = [...names].map((name) => [name, within(read(value, name))]);
  return { ...(classes.length > 0 && { $class: classes }), ...Object.fromEntries(fields) };
}

function read(value, name) {
  try {
    return value[name];
  } catch {
    return undefined;
  }
}
