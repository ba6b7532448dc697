import { getNodeValue, type Node } from 'jsonc-parser';
import { quoted } from '../sqs/validate.js';
import { readAttributes } from './attributes.js';
import type { FileMessage } from './format.js';
import { readReceived } from './received.js';
import { given, RecordJson } from './record-json.js';
import type { FileRecord } from './records.js';

/** The fields that are read under their own name. `Id` only labels an entry of a batch. */
const OWN_FIELDS = 'groupId body deduplicationId attributes traceHeader queue deadLetter sent Id DelaySeconds';

/** Each field that a message may have, in our spelling and in the AWS CLI's. */
const FIELDS = new Map([
  ...OWN_FIELDS.split(' ').map((name) => [name, name] as const),
  ['MessageGroupId', 'groupId'],
  ['MessageBody', 'body'],
  ['MessageDeduplicationId', 'deduplicationId'],
  ['MessageAttributes', 'attributes'],
]);

/** Where a `send-message-batch` request, the output of `receive-message` and a Lambda event keep their messages. */
const LIST = /^(entries|messages|records)$/i;
const ONLY_IF_RECEIVED = /^(receiptHandle|messageId|md5OfBody|eventSource)$/i;

/** The messages in one object of a file: usually itself, all those in its list, or none if it was sent already. */
export function parseRecord(record: FileRecord): FileMessage[] {
  const json = RecordJson.parse(record);
  const names = namesIn(json.root);
  if (names.length === 1 && names[0] === 'unsentOf') return [];
  const [listName, another] = names.filter((name) => LIST.test(name));
  if (!listName || another || names.some((name) => FIELDS.has(name))) return parseItem(json);

  const list = json.members('A message', json.root).get(listName) as Node;
  if (list.type !== 'array') json.fail(`${listName} is ${json.shown(list)}. It must be a list of messages.`);
  return [...json.items(list)].flatMap(parseItem);
}

function parseItem(json: RecordJson): FileMessage[] {
  const names = namesIn(json.root);
  const isOurs = names.some((name) => FIELDS.get(name) === 'groupId');
  return !isOurs && names.some((name) => ONLY_IF_RECEIVED.test(name)) ? [readReceived(json)] : readStrictly(json);
}

/** A field that is unknown or given twice is a mistake, since a guess could lose data. */
function readStrictly(json: RecordJson): FileMessage[] {
  const fields = json.members('A message', json.root, (name) => FIELDS.get(name) ?? json.fail(unknownField(name)));
  const optional = (name: string): Node | undefined => given(fields.get(name));
  const text = (name: string): string | undefined => json.text(name, optional(name));

  const sent = text('sent') ?? '0';
  if (sent === '1') return [];
  if (sent !== '0') json.fail(`sent is ${quoted(sent)}. It must be 0, or 1 to skip the message.`);
  if (optional('DelaySeconds')?.value) json.fail('A FIFO queue has no DelaySeconds for single messages. Remove it.');
  const deadLetter = fields.get('deadLetter');
  return [
    {
      line: json.line,
      body: json.body(optional('body')),
      // `readMessages` refuses a message that has none.
      groupId: text('groupId') as string,
      deduplicationId: text('deduplicationId'),
      attributes: readAttributes(json, optional('attributes')),
      traceHeader: text('traceHeader'),
      queue: text('queue'),
      deadLetter: deadLetter && (deadLetter.type === 'object' ? getNodeValue(deadLetter) : {}),
    },
  ];
}

function namesIn({ type, children = [] }: Node): string[] {
  return type === 'object' ? children.map((property) => property.children?.[0]?.value) : [];
}

function unknownField(name: string): string {
  const advice = 'Use groupId, body, deduplicationId and attributes, or MessageGroupId, MessageBody and so on.';
  return `A message has no field ${quoted(name)}. ${advice}`;
}
