import type { SendMessageBatchResult } from '@aws-sdk/client-sqs';
import { backOffMs } from '../../lambda/core/back-off.js';
import { realClock } from '../../lambda/core/clock.js';
import { SQS } from '../../lambda/core/sqs.js';
import { isAwsThrottle } from '../../lambda/errors/index.js';
import { type AwsError, faultOf } from '../sqs/faults.js';
import type { Problem } from '../sqs/validate.js';
import type { Backlog, Pending, Trouble } from './backlog.js';
import type { WireMessage } from './message.js';
import { nextTurn } from './next-turn.js';
import { Pace } from './pace.js';
import type { Tally } from './tally.js';

/** Makes one SendMessageBatch call, in which each head's `Id` is its place in `messages`. */
export type SendBatch = (messages: readonly WireMessage[], signal: AbortSignal) => Promise<SendMessageBatchResult>;

export interface CallLimits {
  readonly concurrency: number;
  readonly retrySeconds: number;
}

const CALL_TIMEOUT_MS = 30_000;
/** After an abort, how long the calls under way have to be answered. */
const GRACE_MS = 2_000;
/**
 * How long a call that is not full waits while another such call is under way. Without it, four groups that got out of
 * step would go on making four calls of one message each, where one call of four will do.
 */
const LINGER_MS = 20;
/** A retry that starts later than this could reach SQS after it has forgotten the deduplication id. */
const SAFE_RETRY_MS = SQS.deduplicationSeconds * 1000 - CALL_TIMEOUT_MS;

/** Packs the backlog's heads into calls, and acts on each answer. */
export class Calls {
  readonly #underWay = new Map<AbortController, { hasRoom: boolean }>();
  readonly #cancelTimers = new Set<() => void>();
  readonly #pace: Pace;
  #scheduled = false;
  #waiting = false;

  constructor(
    private readonly backlog: Backlog,
    private readonly tally: Tally,
    private readonly sendBatch: SendBatch,
    private readonly limits: CallLimits,
    private readonly onChange: () => void,
  ) {
    this.#pace = new Pace(limits.concurrency);
  }

  get underWay(): number {
    return this.#underWay.size;
  }

  /** Starts calls after this turn of the event loop, when all that is ready can be packed together. */
  startSoon(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    void nextTurn().then(() => {
      this.#scheduled = false;
      this.#start({ linger: true });
    });
  }

  cutShort(): void {
    for (const call of this.#underWay.keys()) this.#after(GRACE_MS, () => call.abort());
    this.onChange();
  }

  close(): void {
    for (const cancel of this.#cancelTimers) cancel();
  }

  #start({ linger }: { linger: boolean }): void {
    while (!this.tally.halted && this.#pace.allows(this.underWay)) {
      const { heads, hasRoom } = this.backlog.nextCall();
      if (heads.length === 0) break;
      const lingers = linger && hasRoom && [...this.#underWay.values()].some((call) => call.hasRoom);
      const waitMs = this.#pace.pauseMs || (lingers ? LINGER_MS : 0);
      if (waitMs > 0) {
        this.#startAfter(waitMs);
        break;
      }
      const stale = heads.find(({ trouble }) => realClock.now() - (trouble?.inDoubtSince ?? Infinity) > SAFE_RETRY_MS);
      if (stale) this.tally.stopGroup(stale);
      else void this.#call(heads, hasRoom);
    }
    this.onChange();
  }

  #startAfter(ms: number): void {
    if (this.#waiting) return;
    this.#waiting = true;
    this.#after(ms, () => {
      this.#waiting = false;
      this.#start({ linger: false });
    });
  }

  async #call(heads: readonly Pending[], hasRoom: boolean): Promise<void> {
    for (const head of heads) this.backlog.take(head);
    const call = new AbortController();
    const cancelTimeout = realClock.after(CALL_TIMEOUT_MS, () => call.abort());
    const startedAt = realClock.now();
    this.#underWay.set(call, { hasRoom });
    const messages = heads.map(({ message }) => message);
    await this.sendBatch(messages, call.signal).then(
      (result) => this.#answered(heads, result, startedAt),
      (error) => this.#failed(heads, error, startedAt),
    );
    cancelTimeout();
    this.#underWay.delete(call);
    this.startSoon();
  }

  #answered(heads: readonly Pending[], { Successful = [], Failed = [] }: SendMessageBatchResult, at: number): void {
    this.#pace.answered();
    const accepted = heads.filter((_, place) => Successful.some(({ Id }) => Id === String(place)));
    this.tally.accepted(accepted);

    for (const [place, head] of heads.entries()) {
      if (accepted.includes(head)) continue;
      const refusal = Failed.find(({ Id }) => Id === String(place));
      const { Code: code = 'NoAnswer', Message: message = 'SQS gave no reason.', SenderFault } = refusal ?? {};
      // Only a refusal that blames the sender says for certain that the message was not stored.
      const trouble = note(head, { code, message }, SenderFault ? undefined : at);
      trouble.firstRefusedAt ??= at;
      if (isAwsThrottle(code)) this.#pace.slowDown(at);
      const hopeless = SenderFault && !isAwsThrottle(code);
      if (hopeless || this.#isTooLong(realClock.now() - trouble.firstRefusedAt)) {
        this.tally.stopGroup(head);
      } else {
        this.#after(backOffMs(++trouble.refusals), () => {
          this.backlog.offerAgain(head);
          this.startSoon();
        });
      }
    }
  }

  #failed(heads: readonly Pending[], error: AwsError, at: number): void {
    const { kind, problem, inDoubt } = faultOf(error);
    if (kind === 'passing') this.#pace.slowDown(at);
    if (kind === 'lasting' || (kind === 'passing' && this.#isTooLong(this.#pace.failingMs))) this.tally.halt(error);
    for (const head of heads) {
      const trouble = note(head, problem, inDoubt ? at : undefined);
      trouble.alone ||= kind === 'message';
      if (kind === 'message' && heads.length === 1) this.tally.stopGroup(head);
      else this.backlog.offerAgain(head);
    }
  }

  #isTooLong(ms: number): boolean {
    return ms >= this.limits.retrySeconds * 1000;
  }

  #after(ms: number, callback: () => void): void {
    const cancel = realClock.after(ms, () => {
      this.#cancelTimers.delete(cancel);
      callback();
    });
    this.#cancelTimers.add(cancel);
  }
}

function note(head: Pending, problem: Problem, inDoubtSince: number | undefined): Trouble {
  head.trouble ??= { problem, refusals: 0 };
  head.trouble.problem = problem;
  head.trouble.inDoubtSince ??= inDoubtSince;
  return head.trouble;
}
