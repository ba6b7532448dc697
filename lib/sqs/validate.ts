import { type Attribute, type Attributes, messageBytes, SQS } from '../../lambda/core/sqs.js';
import { counted, safeJson } from '../../lambda/core/text.js';

export interface Problem {
  /** The error code that SQS gives for it. */
  readonly code: string;
  readonly message: string;
}

interface Candidate {
  readonly groupId: string | undefined;
  readonly deduplicationId?: string | undefined;
  readonly body: string | undefined;
  readonly attributes?: Attributes | undefined;
  readonly traceHeader?: string | undefined;
}

const ID = /^[!-~]{1,128}$/;
const TRACE_HEADER = /^(?=.*Root=)[ -~]+$/;
/** With the `u` flag a surrogate matches only when it is unpaired. */
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
/** The guide lists ASCII alone, but SQS also takes accented Latin letters. */
const NAME = /^(?!aws\.|amazon\.|\.)(?!.*\.(?:\.|$))[\w.\u00c0-\u017f-]{1,256}$/i;
const TYPE = /^(?=.{1,256}$)(String|Number|Binary)(?:\..+)?$/;
const NUMBER = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

const invalid = (message: string): Problem => ({ code: 'InvalidParameterValue', message });
const missing = (message: string): Problem => ({ code: 'MissingParameter', message });

/** A user's text, short enough for an error message. */
export function quoted(text: string): string {
  return text.length > 60 ? `${safeJson(text.slice(0, 40))}… (${counted(text.length, 'character')})` : safeJson(text);
}

/** The first of SQS's rules for a FIFO message that this one breaks. */
export function problemWith({
  groupId,
  deduplicationId,
  body,
  attributes,
  traceHeader,
}: Candidate): Problem | undefined {
  if (groupId === undefined) return missing('groupId is missing. Every message on a FIFO queue belongs to a group.');
  if (!ID.test(groupId)) return badId('groupId', groupId);
  if (deduplicationId !== undefined && !ID.test(deduplicationId)) return badId('deduplicationId', deduplicationId);
  if (!body) return missing('body is empty. SQS needs at least one character.');
  if (traceHeader !== undefined && !TRACE_HEADER.test(traceHeader)) {
    return invalid(
      `traceHeader is ${quoted(traceHeader)}. SQS takes only an X-Ray header, such as "Root=1-…;Sampled=1".`,
    );
  }

  const bytes = messageBytes(body, attributes);
  if (bytes > SQS.messageBytes) {
    return invalid(
      `The message has ${counted(bytes, 'byte')}, attributes included, and SQS allows ` +
        `${counted(SQS.messageBytes, 'byte')}. Store the payload elsewhere and send a reference to it.`,
    );
  }
  const forbidden = forbiddenIn('body', body);
  if (forbidden) return { code: 'InvalidMessageContents', message: forbidden };
  return attributes && problemWithAttributes(attributes);
}

function badId(name: string, id: string): Problem {
  return invalid(`${name} is ${quoted(id)}. Use 1 to 128 ASCII letters, digits or punctuation marks, without spaces.`);
}

function forbiddenIn(name: string, text: string): string | undefined {
  const at = text.search(FORBIDDEN);
  if (at < 0) return undefined;
  const character = `U+${text.charCodeAt(at).toString(16).toUpperCase().padStart(4, '0')}`;
  return `${name} has ${character} at character ${at + 1}, which SQS refuses. Remove it, or encode the text as base64.`;
}

function problemWithAttributes(attributes: Attributes): Problem | undefined {
  const entries = Object.entries(attributes);
  if (entries.length > SQS.attributes) {
    return invalid(`The message has ${entries.length} attributes, and SQS allows ${SQS.attributes}.`);
  }
  for (const [name, attribute] of entries) {
    const fault = faultOfAttribute(name, attribute);
    if (fault) return invalid(`Attribute ${quoted(name)}: ${fault}`);
  }
  return undefined;
}

function faultOfAttribute(name: string, { DataType = '', StringValue, BinaryValue }: Attribute): string | undefined {
  if (!NAME.test(name)) {
    return (
      'a name is 1 to 256 letters, digits, "_", "-" or ".", with no dot at either end or next to another, and does ' +
      'not begin with "AWS." or "Amazon.".'
    );
  }
  const type = TYPE.exec(DataType)?.[1];
  if (!type || FORBIDDEN.test(DataType)) {
    return `its DataType is ${quoted(DataType)}. Use String, Number or Binary, alone or with a label as in Binary.gif.`;
  }
  if (type === 'Binary') {
    if (BinaryValue?.byteLength && StringValue === undefined) return undefined;
    return 'the type Binary needs a BinaryValue of at least one byte, and no StringValue.';
  }
  if (!StringValue || BinaryValue !== undefined) {
    return `the type ${type} needs a StringValue of at least one character, and no BinaryValue.`;
  }
  if (type === 'String') return forbiddenIn('its value', StringValue);
  if (isSqsNumber(StringValue)) return undefined;
  return `its value is ${quoted(StringValue)}. A Number has up to 38 digits and lies between 1e-128 and 1e126.`;
}

function isSqsNumber(text: string): boolean {
  const parts = NUMBER.exec(text);
  if (!parts) return false;
  const digits = `${parts[1]}${parts[2] ?? ''}`;
  const first = digits.search(/[1-9]/);
  if (first < 0) return true;
  const magnitude = Math.abs(Number(text));
  return !/[1-9]/.test(digits.slice(first + 38)) && magnitude >= 1e-128 && magnitude <= 1e126;
}
