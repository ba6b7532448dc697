import type { SQSRecord } from 'aws-lambda';
import { counted } from '../../lambda/core/text.js';
import { type Entry, toEntry } from '../local/log-line.js';
import { InvocationError } from '../local/runtime/sandbox.js';
import type { StackEvent } from '../local/stack.js';
import { type Fate, type QueuedMessage, sequenceOf } from '../model/message.js';
import { acknowledged } from '../model/sqs-event.js';
import { printable } from './terminal.js';

/** Tells a stack's events as lines for a terminal. A message is called by its place among all that were sent: #1. */
export class Narrator {
  private readonly batches = new Map<number, readonly { readonly id: string; readonly label: string }[]>();

  /** `withFrames` adds the stack frames of each error. */
  constructor(private readonly withFrames: boolean) {}

  linesFor(event: StackEvent): string[] {
    return this.tell(event).map(printable);
  }

  private tell(event: StackEvent): string[] {
    switch (event.type) {
      case 'delivered':
        return [`delivery ${event.invocation}: ${this.begin(event.invocation, event.event.Records)}`];
      case 'log':
        return this.logged(event.line).map(indented);
      case 'returned':
        return [`delivery ${event.invocation} ends: ${this.end(event.invocation, event.response)}`];
      case 'failed': {
        const { invocation, error } = event;
        this.batches.delete(invocation);
        const frames = error instanceof InvocationError ? this.frames(error.frames) : [];
        const after = indented('what was not deleted returns when its visibility timeout ends');
        return [`delivery ${invocation} fails: ${error.name}: ${error.message}`, ...frames, after];
      }
      case 'left':
        return departure(event.fate, event.message);
      case 'dead-letter':
        return [];
    }
  }

  private begin(invocation: number, records: readonly SQSRecord[]): string {
    this.batches.set(
      invocation,
      records.map((record) => ({ id: record.messageId, label: labelOf(record) })),
    );
    const groups = new Map<string | undefined, SQSRecord[]>();
    for (const record of records) {
      const { MessageGroupId } = record.attributes;
      groups.set(MessageGroupId, [...(groups.get(MessageGroupId) ?? []), record]);
    }
    return [...groups].map(([groupId, group]) => `${group.map(labelOf).join(' ')} (${groupId})`).join(', ');
  }

  private end(invocation: number, response: unknown): string {
    const batch = this.batches.get(invocation) ?? [];
    this.batches.delete(invocation);
    const done = acknowledged(batch, response);
    const handedBack = batch.filter((message) => !done.includes(message));
    return Object.entries({ acknowledged: done, 'handed back': handedBack })
      .filter(([, messages]) => messages.length > 0)
      .map(([what, messages]) => `${messages.map(({ label }) => label).join(' ')} ${what}`)
      .join(', ');
  }

  /** A JSON line about a message is worded; metrics are left out; any other line stays as it is. */
  private logged(line: string): string[] {
    const { _aws, messageId, message, ...fields } = toEntry(line) ?? {};
    if (_aws) return [];
    if (typeof message !== 'string') return [line];
    const about = [...this.batches.values()].flat().find(({ id }) => id === messageId);
    const sentence = about ? `${about.label} ${message}` : message;

    if (isFromConsumer(fields)) {
      const { error, stack } = fields;
      const frames = typeof stack === 'string' ? this.frames(stack.split('\n')) : [];
      return [sentence, ...(error ? [`${error}`, ...frames].map(indented) : [])];
    }
    const pairs = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return [about ? [sentence, ...pairs].join(' ') : line];
  }

  private frames(all: readonly string[]): string[] {
    return this.withFrames ? ownFrames(all).map(indented) : [];
  }
}

/** The frames in the handler's own files. Those in Node, in packages and in the bundle's glue are of no help. */
export function ownFrames(frames: readonly string[]): string[] {
  const foreign = /node:|node_modules|[\\/]unjam-\w{6}[\\/]\w+\.js|[\\/]lambda[\\/]consumer[\\/]/;
  return frames.filter((frame) => /:\d+:\d+/.test(frame) && !foreign.test(frame)).map((frame) => frame.trim());
}

/** The consumer's sentence already holds its numbers. Only the fence and warnings are about no group. */
function isFromConsumer(fields: Entry): boolean {
  return 'level' in fields && 'event' in fields && ('groupId' in fields || Object.keys(fields).length === 2);
}

const indented = (line: string): string => `  ${line}`;

function labelOf({ attributes }: SQSRecord): string {
  return `#${sequenceOf(attributes.SequenceNumber ?? '')}`;
}

function departure(fate: Fate, { sequence, receiveCount }: QueuedMessage): string[] {
  if (fate === 'expired') return [`#${sequence} expired`];
  if (fate !== 'moved') return [];
  return [`#${sequence} was moved to the dead-letter queue by the backstop, after ${counted(receiveCount, 'receive')}`];
}
