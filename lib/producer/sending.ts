import { Backlog } from './backlog.js';
import { type CallLimits, Calls, type SendBatch } from './calls.js';
import type { OutgoingMessage } from './message.js';
import { nextTurn } from './next-turn.js';
import { type SendOptions, Tally } from './tally.js';

export type Messages = Iterable<OutgoingMessage> | AsyncIterable<OutgoingMessage>;

/** An input that never waits would otherwise keep replies, timers and signals from being seen. */
const MESSAGES_PER_TURN = 1_000;

/** One `send`: reads ahead as far as the backlog allows, while calls empty it. */
export async function sendAll(
  input: Messages,
  sendBatch: SendBatch,
  limits: CallLimits,
  options: SendOptions,
): Promise<{ sent: number }> {
  const waiting: (() => void)[] = [];
  const change = (): Promise<void> => new Promise((resolve) => waiting.push(resolve));
  const announce = (): void => {
    for (const wake of waiting.splice(0)) wake();
  };

  const backlog = new Backlog();
  const tally = new Tally(backlog, options);
  const calls = new Calls(backlog, tally, sendBatch, limits, announce);
  let notAdmitted: OutgoingMessage[] = [];
  let inputEnded = false;

  async function read(): Promise<void> {
    for await (const message of input) {
      notAdmitted = [message];
      for (;;) {
        if (tally.halted) return;
        if (!backlog.isFull && tally.admit(message)) break;
        await change();
      }
      notAdmitted = [];
      calls.startSoon();
      if (tally.read % MESSAGES_PER_TURN === 0) await nextTurn();
      if (tally.halted) return;
    }
  }

  const { signal } = options;
  const abort = (): void => {
    tally.halt(signal?.reason);
    calls.cutShort();
  };
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);

  // Not awaited: after a halt, an input that has nothing to give must not keep the caller waiting.
  void read()
    .catch((error) => tally.inputThrew(error))
    .finally(() => {
      inputEnded = true;
      announce();
    });
  while (calls.underWay > 0 || !(tally.halted || (inputEnded && backlog.isEmpty))) await change();

  signal?.removeEventListener('abort', abort);
  calls.close();
  return tally.close(Array.isArray(input) ? input.slice(tally.read) : notAdmitted);
}
