// A body is text from first to last. Parsing it into values would round an integer of 19 digits.
import { applyEdits, createScanner, format, type ParseError, parseTree } from 'jsonc-parser';

/** Laying out and colouring more than this would make the page stall. */
const MAX_LENGTH = 64 * 1024;

export function isJson(text: string): boolean {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  return errors.length === 0;
}

const isSmallJson = (text: string): boolean => text.length <= MAX_LENGTH && isJson(text);

/** JSON with one field on each line. Only white space between tokens changes, and other text stays as it is. */
export function laidOut(text: string): string {
  return isSmallJson(text) ? applyEdits(text, format(text, undefined, { insertSpaces: true, tabSize: 2 })) : text;
}

export interface Token {
  readonly offset: number;
  readonly text: string;
  readonly kind?: 'key' | 'string' | 'literal';
}

export function tokensOf(text: string): Token[] {
  if (!isSmallJson(text)) return [{ offset: 0, text }];
  const scanner = createScanner(text);
  const tokens: Token[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const [offset, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const token = text.slice(offset, end);
    const quoted = text[end] === ':' ? 'key' : 'string';
    tokens.push({
      offset,
      text: token,
      kind: token[0] === '"' ? quoted : /^[-\w]/.test(token) ? 'literal' : undefined,
    });
  }
  return tokens;
}
