import { counted } from '../../../lambda/core/text.js';
import { parseJsonLine } from '../../local/log-line.js';
import { eventsOf, type Recorded, type Recording } from '../../local/scenario.js';
import { ATTEMPTS, DEMO_SCENARIO, POISON } from './scenario.js';

export interface MessageSummary {
  readonly number: number;
  readonly runs: number;
  readonly receives: number;
  /** `lost`: it left the queue with neither a success nor a dead letter. */
  readonly fate: 'succeeded' | 'dead-lettered' | 'lost' | 'still in the queue';
}

export interface Guarantee {
  readonly name: string;
  /** What was seen that breaks it. Empty if it was kept. */
  readonly breaches: readonly string[];
}

export interface DemoResult {
  readonly ok: boolean;
  readonly messages: readonly MessageSummary[];
  readonly guarantees: readonly Guarantee[];
}

/** One message's part in the recording. Its moments are indexes into the events. */
interface Trace extends MessageSummary {
  readonly starts: readonly number[];
  readonly settledAt: number;
  readonly deadLetters: readonly string[];
}

function trace(events: readonly Recorded[], id: string, number: number): Trace {
  const moments = (matches: (event: Recorded) => boolean): number[] =>
    events.flatMap((event, index) => (matches(event) ? [index] : []));
  const starts = moments((event) => {
    const entry = event.type === 'log' ? parseJsonLine(event.line) : undefined;
    return entry?.message === 'shipping' && entry.messageId === id;
  });
  const letters = eventsOf(events, 'dead-letter').filter(({ message }) => message.deduplicationId === id);
  const left = eventsOf(events, 'left').find(({ message }) => message.id === id);
  const receives = eventsOf(events, 'delivered').filter(({ event }) => event.Records.some((r) => r.messageId === id));

  // The example's run ends in the step in which it starts, and succeeds unless the message is the poison.
  const succeededAt = number === POISON ? undefined : starts.at(-1);
  const [letter] = letters;
  const settled = letter ? 'dead-lettered' : succeededAt === undefined ? 'lost' : 'succeeded';
  return {
    number,
    runs: starts.length,
    receives: receives.length,
    fate: left ? settled : 'still in the queue',
    starts,
    settledAt: letter ? events.indexOf(letter) : (succeededAt ?? Number.POSITIVE_INFINITY),
    deadLetters: letters.map(({ message }) => message.body),
  };
}

/** Each gives a breach by this message, if there is one. */
const CHECKS: Readonly<Record<string, (message: Trace, before: Trace | undefined) => string | false | undefined>> = {
  'Order: no message started before the one ahead of it was settled': ({ starts }, before) =>
    before && starts.some((at) => at < before.settledAt) && `started before #${before.number} was settled`,

  [`Alone: only #${POISON} was dead-lettered`]: ({ number, deadLetters }) =>
    deadLetters.length !== Number(number === POISON) && `has ${counted(deadLetters.length, 'dead letter')}`,

  [`Its attempts: #${POISON} ran ${ATTEMPTS} times`]: ({ number, runs }) =>
    number === POISON && runs !== ATTEMPTS && `ran ${counted(runs, 'time')}`,

  'Nothing lost: each succeeded, or is whole in the dead-letter queue': ({ number, fate, deadLetters }) => {
    if (fate !== 'succeeded' && fate !== 'dead-lettered') return `is ${fate}`;
    const sent = DEMO_SCENARIO.messages[number - 1]?.body;
    return deadLetters.some((body) => body !== sent) && 'has a dead letter with another body';
  },

  'Nothing repeated: no other message ran twice': ({ number, runs }) =>
    number !== POISON && runs > 1 && `ran ${counted(runs, 'time')}`,
};

/** What became of each message of the demo, and whether the guarantees were kept. It reads only what was recorded. */
export function checkGuarantees({ ids, events }: Pick<Recording, 'ids' | 'events'>): DemoResult {
  const traces = ids.map((id, index) => trace(events, id, index + 1));
  const guarantees = Object.entries(CHECKS).map(([name, check]) => ({
    name,
    breaches: traces.flatMap((message, index) => {
      const breach = check(message, traces[index - 1]);
      return breach ? [`#${message.number} ${breach}`] : [];
    }),
  }));
  return {
    ok: guarantees.every(({ breaches }) => breaches.length === 0),
    messages: traces.map(({ number, runs, receives, fate }) => ({ number, runs, receives, fate })),
    guarantees,
  };
}
