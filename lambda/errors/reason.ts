import { patternOf } from './cause.js';
import { linkedErrors, MAX_ERRORS, membersOf, wrapChain } from './links.js';
import { httpStatusOf, MAX_TEXT, nameOf, orElse, property, shortened, textOf } from './read.js';
import { messageOf } from './text.js';

const MAX_LABEL = 60;
const MAX_FRAMES = 10;
/** A stack begins with the whole message, so it is read from its end. */
const MAX_STACK = 100_000;
const CAUSED_BY = '; caused by ';

const CODE_FIELDS = ['code', 'errorCode', 'error.code', 'originalCode'];

/**
 * The reason that is logged and stored: `Name: message (code 23505)`, then its members in brackets, then the errors
 * that it wraps. Other fields are left out, since they often hold the request or the body.
 */
export function describe(error: unknown): string {
  const unsaid = new Set(linkedErrors(error));

  function describeChain(first: unknown): string {
    const links = wrapChain(first).filter((link) => unsaid.delete(link));
    if (links.length === 0) return '';
    const innermost = links.pop();
    const wrappers = links.map((link) => describeWithMembers(link, MAX_TEXT)).join(CAUSED_BY);
    if (!wrappers) return describeWithMembers(innermost, MAX_TEXT);
    // The innermost error says what went wrong, so it has half of the room at least, and the wrappers get what is left.
    const room = MAX_TEXT - CAUSED_BY.length;
    const last = describeWithMembers(innermost, Math.max(room / 2, room - wrappers.length));
    return shortened(wrappers, room - last.length) + CAUSED_BY + last;
  }

  function describeWithMembers(link: unknown, room: number): string {
    const members = new Set(membersOf(link).slice(0, MAX_ERRORS).map(describeChain).filter(Boolean));
    if (members.size === 0) return describeOne(link, room);
    return shortened(`${describeOne(link, Math.floor(room / 2))} [${[...members].join(' | ')}]`, room);
  }

  return describeChain(error);
}

function describeOne(error: unknown, room: number): string {
  const message = messageOf(error);
  if (Object(error) !== error) return shortened(message, room) || 'an empty string';
  const said = message ? `${nameOf(error)}: ${message}` : nameOf(error);

  // A code or status is added unless the message gives it so that it stays in the cause, as "answered 404" does.
  const words = patternOf(shortened(said, room / 2)).split(/\W/);
  const code = CODE_FIELDS.map((path) => property(error, path)).find(isLabel);
  const labels = Object.entries({ code, status: httpStatusOf(error) })
    .filter(([, value]) => value !== undefined && !words.includes(String(value)))
    .map(([label, value]) => `${label} ${shortened(String(value), MAX_LABEL)}`);
  const note = labels.join(', ') || (said === 'Object' ? fieldNames(error) : '');
  return note ? `${shortened(said, room - note.length - ' ()'.length)} (${note})` : shortened(said, room);
}

const isLabel = (value: unknown): boolean => typeof value === 'number' || (typeof value === 'string' && value !== '');

/** The last resort for a plain object. The names of its fields tell where it was thrown, and their values stay private. */
function fieldNames(error: unknown): string {
  const names = orElse(() => Object.keys(Object(error)), []);
  return names.length > 0 ? `fields ${shortened(names.join(', '), MAX_LABEL)}` : '';
}

export function stackFrames(error: unknown): string | undefined {
  const frames =
    textOf(error, 'stack')
      .slice(-MAX_STACK)
      .match(/^ {4}at .{1,300}/gm) ?? [];
  return frames.slice(0, MAX_FRAMES).join('\n') || undefined;
}
