import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Delivery } from './core/delivery.js';
import { InvalidBody } from './core/errors.js';
import { mapValues } from './core/map-values.js';
import { describe } from './core/thrown.js';
import type { Message } from './types.js';

const MAX_ISSUES = 5;

export function toMessage<Data>({ id, groupId, body, attributes, record }: Delivery, data: Data): Message<Data> {
  const values = mapValues(attributes, ({ StringValue = '', BinaryValue }) =>
    BinaryValue ? Buffer.from(BinaryValue) : StringValue,
  );
  return { id, groupId, body, data, attributes: values, record };
}

/** Throws `InvalidBody` if the body is at fault. Anything that the schema itself throws is an ordinary failure. */
export async function parseBody<Data>(body: string, schema: StandardSchemaV1<unknown, Data>): Promise<Data> {
  const result = await schema['~standard'].validate(parseJson(body));
  if (!result.issues) return result.value;

  const issues = result.issues.slice(0, MAX_ISSUES);
  const more = result.issues.length > MAX_ISSUES ? ` and ${result.issues.length - MAX_ISSUES} more places` : '';
  throw new InvalidBody(
    `the body does not fit the schema at ${issues.map(placeOf).join(', ')}${more}`,
    issues.map(({ message }) => message).join('; '),
  );
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch (error) {
    throw new InvalidBody(`the body is not JSON (${describe(error)})`);
  }
}

function placeOf({ path = [] }: StandardSchemaV1.Issue): string {
  return path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.') || 'its top level';
}
