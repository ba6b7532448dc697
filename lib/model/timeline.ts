// The wording that the timelines of `simulate`, `unjam demo` and `unjam dev` share.
import { counted } from '../../lambda/core/text.js';
import type { Departure } from './message.js';

/** A message is called by its place among all that were sent. */
export const label = (number: number | undefined): string => `#${number}`;

/** A line of the handler's log, after the message that it is about, if any. */
export const sentence = (number: number | undefined, text: string): string =>
  number === undefined ? text : `${label(number)} ${text}`;

/** A line for a message that the queue itself took away. A deletion is told by whoever asked for it. */
export function departure(kind: Departure, number: number, receiveCount: number): string | undefined {
  const moved = `was moved to the dead-letter queue by the backstop, after ${counted(receiveCount, 'receive')}`;
  return kind === 'moved' || kind === 'expired' ? sentence(number, kind === 'moved' ? moved : kind) : undefined;
}
