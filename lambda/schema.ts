import type { StandardSchemaV1 } from '@standard-schema/spec';
import { InvalidBody } from './core/errors.js';
import { orElse, property } from './errors/index.js';

const MAX_PLACES = 5;

/** One way in which a value does not fit. */
interface Misfit {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** Throws `InvalidBody` if the value does not fit. Anything that the schema itself throws is an ordinary failure. */
export async function validate<Data>(value: unknown, schema: StandardSchemaV1<unknown, Data>): Promise<Data> {
  const result = await schema['~standard'].validate(value);
  if (!result.issues) return result.value;

  const misfits = result.issues.flatMap(misfitsOf);
  const places = [...new Set(misfits.map(placeOf))];
  const more = places.length > MAX_PLACES ? ` and ${places.length - MAX_PLACES} more places` : '';
  const tooLarge = misfits.find(({ path }) => typeof valueAt(value, path) === 'bigint');
  const fix = tooLarge
    ? `; the integer at ${placeOf(tooLarge)} is too large for a number and came as a bigint, so have the schema take ` +
      'a bigint or make it a string, or round it with parse: JSON.parse'
    : '';
  const words = new Set(misfits.slice(0, MAX_PLACES).map(({ message }) => message));
  throw new InvalidBody(
    `the body does not fit the schema at ${places.slice(0, MAX_PLACES).join(', ')}${more}${fix}`,
    [...words].join('; '),
  );
}

/**
 * A union says only that nothing fits, so this looks into the alternatives that came nearest. For `{ type: 'paid',
 * total: 'x' }`, one that wants a refund fails at `type` and `reason`, and one that wants a payment only at `total`.
 */
function misfitsOf(issue: StandardSchemaV1.Issue): Misfit[] {
  const path = (issue.path ?? []).map((step) => (typeof step === 'object' ? step.key : step));
  const alternatives = alternativesOf(issue)
    .map((issues) => issues.flatMap(misfitsOf))
    // One that fails as a whole, as a string does for an object, is no help.
    .filter((misfits) => misfits.length > 0 && misfits.every((one) => one.path.length > 0));
  if (alternatives.length === 0) return [{ path, message: issue.message }];

  const fewest = alternatives.reduce((least, { length }) => Math.min(least, length), Number.POSITIVE_INFINITY);
  const nearest = alternatives.filter(({ length }) => length === fewest).flat();
  return nearest.map((one) => ({ ...one, path: [...path, ...one.path] }));
}

/** Standard Schema has no field for these. Zod lists each alternative's issues; Valibot has one list for them all. */
function alternativesOf(issue: StandardSchemaV1.Issue): (readonly StandardSchemaV1.Issue[])[] {
  const [zod, valibot] = [property(issue, 'errors'), property(issue, 'issues')];
  if (Array.isArray(zod)) return zod.filter(Array.isArray);
  return Array.isArray(valibot) ? valibot.map((one) => [one]) : [];
}

function placeOf({ path }: Misfit): string {
  return path.map(String).join('.') || 'its top level';
}

function valueAt(value: unknown, path: Misfit['path']): unknown {
  return orElse(() => path.reduce((from, key) => Object(from)[key], value), undefined);
}
