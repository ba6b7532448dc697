import type { SQSRecord } from 'aws-lambda';
import { LOG_EVENTS } from '../../lambda/core/log-entry.js';
import { printable } from '../../lambda/core/text.js';
import { type JsonLine, parseJsonLine } from '../local/log-line.js';
import { InvocationError } from '../local/runtime/sandbox.js';
import type { StackEvent } from '../local/stack.js';
import { sequenceOf } from '../model/message.js';
import { acknowledged } from '../model/sqs-event.js';
import { departure, label, sentence } from '../model/timeline.js';

type Delivered = { readonly id: string; readonly groupId?: string; readonly number: number };

/** Tells a stack's events as lines for a terminal. */
export class Narrator {
  private readonly batches = new Map<number, readonly Delivered[]>();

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
        return [departure(event.departure, event.message.sequence, event.message.receiveCount) ?? []].flat();
      case 'notice':
        return [event.text];
      case 'mapping':
        return [event.state === 'Enabled' ? 'resumed' : 'paused: nothing is delivered until unjam resume'];
      case 'dead-letter':
        return [];
    }
  }

  private begin(invocation: number, records: readonly SQSRecord[]): string {
    const batch = records.map(toDelivered);
    this.batches.set(invocation, batch);
    const groupIds = [...new Set(batch.map(({ groupId }) => groupId))];
    return groupIds.map((id) => `${labels(batch.filter(({ groupId }) => groupId === id))} (${id})`).join(', ');
  }

  private end(invocation: number, response: unknown): string {
    const batch = this.batches.get(invocation) ?? [];
    this.batches.delete(invocation);
    const done = acknowledged(batch, response);
    const handedBack = batch.filter((message) => !done.includes(message));
    return Object.entries({ acknowledged: done, 'handed back': handedBack })
      .filter(([, messages]) => messages.length > 0)
      .map(([what, messages]) => `${labels(messages)} ${what}`)
      .join(', ');
  }

  /** A JSON line about a message is worded; metrics are left out; any other line stays as it is. */
  private logged(line: string): string[] {
    const { _aws, messageId, message, ...fields } = parseJsonLine(line) ?? {};
    if (_aws) return [];
    if (typeof message !== 'string') return [line];
    const about = [...this.batches.values()].flat().find(({ id }) => id === messageId);
    const text = sentence(about?.number, message);

    if (isFromConsumer(fields)) {
      const { error, stack } = fields;
      const frames = typeof stack === 'string' ? this.frames(stack.split('\n')) : [];
      return [text, ...(error ? [`${error}`, ...frames].map(indented) : [])];
    }
    const pairs = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return [about ? [text, ...pairs].join(' ') : line];
  }

  private frames(all: readonly string[]): string[] {
    return this.withFrames ? ownFrames(all).map(indented) : [];
  }
}

/** The frames in the handler's own files. Those in Node, in packages and in the consumer are of no help. */
export function ownFrames(frames: readonly string[]): string[] {
  const foreign =
    /node:|node_modules|[\\/]unjam-\w{6}[\\/]\w+\.[cm]?js|[\\/]lambda[\\/](consumer|supervisor|bind|fifo-handler)\b/;
  return frames.filter((frame) => /:\d+:\d+/.test(frame) && !foreign.test(frame)).map((frame) => frame.trim());
}

/** The consumer's sentence already holds its numbers, so its other fields are left out. */
function isFromConsumer({ level, event }: JsonLine): boolean {
  return level !== undefined && LOG_EVENTS.some((known) => known === event);
}

const indented = (line: string): string => `  ${line}`;

const labels = (messages: readonly Delivered[]): string => messages.map(({ number }) => label(number)).join(' ');

function toDelivered({ messageId, attributes }: SQSRecord): Delivered {
  return { id: messageId, groupId: attributes.MessageGroupId, number: sequenceOf(attributes.SequenceNumber ?? '') };
}
