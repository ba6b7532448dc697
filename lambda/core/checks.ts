import { counted } from './text.js';

export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

export function refuse(name: string, value: unknown, allowed: string): never {
  throw new TypeError(`${name} is ${shown(value)}, but must be ${allowed}.`);
}

/** What an option accepts, in code and in words. */
export type Check = readonly [accepts: (value: unknown) => boolean, allowed: string];
export type Checks<Options> = Readonly<Record<keyof Options, Check>>;

export const isWhole = (value: unknown, min: number): boolean => Number.isInteger(value) && Number(value) >= min;
export const isNumber = (value: unknown, min: number, max = Number.POSITIVE_INFINITY): boolean =>
  typeof value === 'number' && value >= min && value <= max;

/** Checks options that may come from plain JavaScript. A misspelt one is refused, since ignoring it changes fates. */
export function checkOptions<Options extends object>(owner: string, options: Options, checks: Checks<Options>): void {
  if (typeof options !== 'object' || options === null) refuse(`The options argument of ${owner}`, options, 'an object');
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(checks, name))
      throw new TypeError(`${owner} has no option "${name}". ${hint(name, value, checks)}`);
    const [accepts, allowed] = checks[name as keyof Options];
    if (value !== undefined && !accepts(value)) refuse(`${name} in ${owner}`, value, allowed);
  }
}

function hint(name: string, value: unknown, checks: object): string {
  if (!('attempts' in checks && /^(max)?retries$/i.test(name))) return `It has: ${Object.keys(checks).join(', ')}.`;
  return isWhole(value, 0)
    ? `Use attempts: ${Number(value) + 1}, which counts the first run too: 1 run and ${counted(Number(value), 'retry', 'retries')}.`
    : "Use attempts, which counts the first run too: the number of retries plus 1, or 'unlimited'.";
}
