import type { Delivery, Group } from '../core/delivery.js';
import { InvalidBody } from '../core/errors.js';
import { orElse } from '../core/thrown.js';
import { parseBody, toContext, toMessage } from '../message.js';
import { survived } from '../policy/decide.js';
import type { Aborted, Ending } from '../supervisor/run.js';
import { recordStart } from './crashes.js';
import { fail } from './failure.js';
import { type HandBack, handBack, recordHandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';

/** The circumstances in which a message starts. */
export interface Turn {
  readonly alone: boolean;
  /** Nothing has run before it in its lane. */
  readonly first: boolean;
  /** How many groups may run at once. */
  readonly lanes: number;
}

/** Runs the first of `messages` once. Returns nothing if that settles it, and so lets its followers start. */
export async function attempt<Data>(
  invocation: Invocation<Data>,
  messages: Group,
  turn: Turn,
): Promise<HandBack | undefined> {
  const { books, options, policy, report } = invocation;
  const delivery = messages[0];

  if (turn.alone) await recordStart(invocation, delivery);
  const wasHeldUp = !turn.first || books.hasRepeatedCalls;
  const ending = await runOnce(invocation, delivery);
  if (turn.alone) books.note(delivery, survived(policy, books.history(delivery)));

  if (ending.kind === 'returned') {
    report.succeeded();
    if (turn.alone || options.checkpoint) await books.write(delivery, { settled: true });
    return undefined;
  }
  if (ending.kind === 'threw') {
    const kind = orElse(() => ending.error instanceof InvalidBody, false) ? 'invalid-body' : 'threw';
    return fail(invocation, messages, { kind, error: ending.error });
  }
  return timedOut(invocation, messages, turn, wasHeldUp, ending);
}

function runOnce<Data>({ books, options, run, supervisor }: Invocation<Data>, delivery: Delivery): Promise<Ending> {
  const attempt = books.history(delivery).attempts + 1;
  return supervisor.run({ messageId: delivery.id, attempt }, (abortable) => {
    const context = toContext(attempt, abortable);
    // Without a schema, `Data` is string.
    if (!options.schema) return run(toMessage(delivery, delivery.body as Data), context);
    return parseBody(delivery.body, options.schema).then((data) => run(toMessage(delivery, data), context));
  });
}

/** Charges the message only if the time that it lacked was not taken by something else. */
async function timedOut<Data>(
  invocation: Invocation<Data>,
  messages: Group,
  { lanes }: Turn,
  wasHeldUp: boolean,
  { kind, error, startedAt, wasCrowded, runaway }: Aborted,
): Promise<HandBack | undefined> {
  const { books, deadline, report } = invocation;
  // Loading the SDK and reading the ledger come before every retry, so a start after those alone is on time.
  if (kind === 'cut-short' && (wasHeldUp || startedAt > deadline.readUntil)) {
    report.handedBack(messages, 'the deadline cut its run short');
    return { ...(await recordHandBack(invocation, messages)), runaway };
  }
  if (lanes > 1 && wasCrowded) {
    report.handedBack(messages, 'it timed out while the process was busy');
    // With no hand-back on record, its next receive is unexplained: it runs alone, which settles the doubt.
    await books.write(messages[0], {});
    return { ...handBack(invocation, messages), runaway };
  }
  return fail(invocation, messages, { kind: 'timed-out', error }, runaway);
}
