import { randomUUID } from 'node:crypto';
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Attribute, Attributes } from '../../lambda/core/sqs.js';
import type { WireMessage } from '../producer/message.js';
import { problemWith, quoted } from '../sqs/validate.js';
import { type FileRecord, LineError } from './records.js';

/** Each field that a message may have, in our spelling and in the AWS CLI's. `Id` only labels an entry of a batch. */
const FIELDS = new Map([
  ...['groupId', 'body', 'deduplicationId', 'attributes', 'traceHeader', 'queue', 'deadLetter', 'Id'].map(
    (name) => [name, name] as const,
  ),
  ['MessageGroupId', 'groupId'],
  ['MessageBody', 'body'],
  ['MessageDeduplicationId', 'deduplicationId'],
  ['MessageAttributes', 'attributes'],
  ['DelaySeconds', 'DelaySeconds'],
]);
const ATTRIBUTE_FIELDS = ['DataType', 'StringValue', 'BinaryValue'];

/** Reads one message strictly: a field that is unknown or given twice is a mistake, since a guess could lose data. */
export function parseMessage(record: FileRecord): WireMessage {
  const json = new RecordJson(record);
  const fields = json.members(json.root, (name) => FIELDS.get(name) ?? json.fail(unknownField(name)));
  const optional = (name: string): Node | undefined =>
    fields.get(name)?.value === null ? undefined : fields.get(name);
  const text = (name: string): string | undefined => json.text(name, optional(name));

  if (optional('DelaySeconds')?.value) json.fail('A FIFO queue has no DelaySeconds for single messages. Remove it.');
  const body = optional('body') ?? json.fail('body is missing.');
  const attributes = optional('attributes');
  const message = {
    groupId: text('groupId'),
    body: body.type === 'string' ? (body.value as string) : json.asTyped(body),
    // A queue that deduplicates by content would take a drained message for its own first copy.
    deduplicationId: text('deduplicationId') ?? (fields.has('deadLetter') ? randomUUID() : undefined),
    attributes: attributes && readAttributes(json, attributes),
    traceHeader: text('traceHeader'),
  };
  const problem = problemWith(message);
  return problem ? json.fail(problem.message) : (message as WireMessage);
}

function unknownField(name: string): string {
  const advice = /^(entries|messages|records)$/i.test(name)
    ? 'Give the list itself, without the object around it.'
    : 'Use groupId, body, deduplicationId and attributes, or MessageGroupId, MessageBody and so on.';
  return `A message has no field ${quoted(name)}. ${advice}`;
}

function readAttributes(json: RecordJson, node: Node): Attributes {
  if (node.type !== 'object') json.fail(`attributes is ${json.shown(node)}. It must be an object.`);
  const named = [...json.members(node)];
  return Object.fromEntries(named.map(([name, value]) => [name, readAttribute(json, quoted(name), value)]));
}

function readAttribute(json: RecordJson, name: string, node: Node): Attribute {
  if (node.type !== 'object') {
    const StringValue = json.text(`Attribute ${name}`, node);
    return { DataType: node.type === 'number' ? 'Number' : 'String', StringValue };
  }
  const fields = json.members(node, (field) =>
    ATTRIBUTE_FIELDS.includes(field)
      ? field
      : json.fail(`Attribute ${name} has no field ${quoted(field)}. Use ${ATTRIBUTE_FIELDS.join(', ')}.`),
  );
  const [DataType, StringValue, base64] = ATTRIBUTE_FIELDS.map((field) => json.text(field, fields.get(field)));
  if (base64 === undefined) return { DataType, StringValue };

  // Buffer.from skips whatever it cannot read.
  const BinaryValue = Buffer.from(base64, 'base64');
  if (BinaryValue.toString('base64') !== base64) json.fail(`The BinaryValue of ${name} is not padded base64.`);
  return { DataType, StringValue, BinaryValue };
}

/** A message's JSON with the place of each value, because `JSON.parse` rounds numbers and hides a repeated key. */
class RecordJson {
  readonly root: Node;

  constructor(private readonly record: FileRecord) {
    const errors: ParseError[] = [];
    this.root = parseTree(record.text, errors, { disallowComments: true }) as Node;
    const [first] = errors;
    if (!first) return;
    const line = record.line + record.text.slice(0, first.offset).split('\n').length - 1;
    const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    const [found = ''] = record.text.slice(first.offset, first.offset + 30).split(/[\r\n]/);
    const begins = line > record.line ? ` The message begins on line ${record.line}.` : '';
    throw new LineError(line, `This is not JSON: ${fault.toLowerCase()} at ${quoted(found)}.${begins}`);
  }

  fail(problem: string): never {
    throw new LineError(this.record.line, problem);
  }

  members(object: Node, nameFor = (key: string): string => key): Map<string, Node> {
    const members = new Map<string, Node>();
    for (const property of object.children ?? []) {
      const [key, value] = property.children as [Node, Node];
      const name = nameFor(key.value);
      if (members.has(name)) this.fail(`${quoted(name)} is given twice. Keep one.`);
      members.set(name, value);
    }
    return members;
  }

  /** The value as it is written, less its layout, so that indentation and line ends make no difference. */
  asTyped({ offset, length }: Node): string {
    const text = this.record.text.slice(offset, offset + length);
    const scanner = createScanner(text, true);
    let typed = '';
    while (scanner.getPosition() < length) {
      scanner.scan();
      typed += text.slice(scanner.getTokenOffset(), scanner.getPosition());
    }
    return typed;
  }

  shown(node: Node): string {
    return node.children ? `an ${node.type}` : this.asTyped(node).slice(0, 40);
  }

  text(name: string, node: Node | undefined): string | undefined {
    if (!node || node.type === 'string') return node?.value;
    if (node.type === 'number') return this.asTyped(node);
    return this.fail(`${name} is ${this.shown(node)}. It must be a string or a number.`);
  }
}
