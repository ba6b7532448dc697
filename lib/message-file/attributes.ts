import type { Node } from 'jsonc-parser';
import type { Attribute, Attributes } from '../../lambda/core/sqs.js';
import { quoted } from '../sqs/validate.js';
import { given, type RecordJson } from './record-json.js';

const FIELDS = ['DataType', 'StringValue', 'BinaryValue'];
/** SQS has never implemented these, but Lambda writes them as empty lists. */
const LISTS = ['StringListValues', 'BinaryListValues'];

/** Message attributes: each a string, a number, or an object as SQS or Lambda writes it. */
export function readAttributes(json: RecordJson, node: Node | undefined): Attributes | undefined {
  const named = [...json.members('attributes', node)];
  return node && Object.fromEntries(named.map(([name, value]) => [name, readAttribute(json, quoted(name), value)]));
}

function readAttribute(json: RecordJson, name: string, node: Node): Attribute {
  if (node.type !== 'object') {
    const StringValue = json.text(`Attribute ${name}`, node);
    return { DataType: node.type === 'number' ? 'Number' : 'String', StringValue };
  }
  const fields = json.members(name, node, capitalized);
  for (const [field, value] of fields) {
    if (FIELDS.includes(field) || (LISTS.includes(field) && !given(value)?.children?.length)) continue;
    json.fail(`Attribute ${name} has no field ${quoted(field)}. Use ${FIELDS.join(', ')}.`);
  }
  const [DataType, StringValue, base64] = FIELDS.map((field) => json.text(field, given(fields.get(field))));
  if (base64 === undefined) return { DataType, StringValue };

  // Buffer.from skips whatever it cannot read.
  const BinaryValue = Buffer.from(base64, 'base64');
  if (BinaryValue.toString('base64') !== base64) json.fail(`The BinaryValue of ${name} is not padded base64.`);
  return { DataType, StringValue, BinaryValue };
}

/** Lambda's `messageId` is SQS's `MessageId`, and so on for every field. */
export const capitalized = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
