import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { quoted } from '../sqs/validate.js';
import { LineError, lineBreaksIn } from './line-error.js';
import type { FileRecord } from './records.js';

/** A message's JSON with the place of each value, because `JSON.parse` rounds numbers and hides a repeated key. */
export class RecordJson {
  private constructor(
    private readonly record: FileRecord,
    readonly root: Node,
    readonly line: number,
  ) {}

  static parse(record: FileRecord): RecordJson {
    const errors: ParseError[] = [];
    const root = parseTree(record.text, errors, { disallowComments: true }) as Node;
    const [first] = errors;
    if (!first) return new RecordJson(record, root, record.line);
    const line = record.line + lineBreaksIn(record.text.slice(0, first.offset));
    const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    const [found = ''] = record.text.slice(first.offset, first.offset + 30).split(/[\r\n]/);
    const begins = line > record.line ? ` The message begins on line ${record.line}.` : '';
    throw new LineError(line, `This is not JSON: ${fault.toLowerCase()} at ${quoted(found)}.${begins}`);
  }

  /** The items of a list in the record, each with the line on which it begins. */
  *items(list: Node): Generator<RecordJson> {
    let [line, offset] = [this.record.line, 0];
    for (const item of list.children ?? []) {
      line += lineBreaksIn(this.record.text.slice(offset, item.offset));
      offset = item.offset;
      yield new RecordJson(this.record, item, line);
    }
  }

  fail(problem: string): never {
    throw new LineError(this.line, problem);
  }

  /** The fields of an object, which may be absent. `what` names it in an error. */
  members(what: string, object: Node | undefined, nameFor = (key: string): string => key): Map<string, Node> {
    if (object && object.type !== 'object') this.fail(`${what} is ${this.shown(object)}. It must be an object.`);
    const members = new Map<string, Node>();
    for (const property of object?.children ?? []) {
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

  /** A string is sent exactly, and any other value as it is typed. */
  body(node: Node | undefined): string {
    if (!node) return this.fail('body is missing.');
    return node.type === 'string' ? node.value : this.asTyped(node);
  }

  text(name: string, node: Node | undefined): string | undefined {
    if (!node || node.type === 'string') return node?.value;
    if (node.type === 'number') return this.asTyped(node);
    return this.fail(`${name} is ${this.shown(node)}. It must be a string or a number.`);
  }
}

/** A field that is `null` counts as absent. */
export const given = (node: Node | undefined): Node | undefined => (node?.type === 'null' ? undefined : node);
