import { setTimeout as sleep } from 'node:timers/promises';
import { SQS } from '../../lambda/core/sqs.js';
import { counted } from '../../lambda/core/text.js';
import { readQueue, totalIn } from '../sqs/queue-state.js';
import { CALLS_AT_ONCE } from './batches.js';
import { Hand, LONGEST_HOLD_SECONDS } from './hand.js';
import type { Letter } from './letter.js';
import type { Queues } from './queues.js';

/** Where dead letters go. */
export interface Destination {
  accepts(letter: Letter): boolean;
  /** Returns those that are safely there, and so may be deleted. Of each group they are the first. */
  store(letters: readonly Letter[], halt: (error: unknown) => void): Promise<readonly Letter[]>;
}

export interface SweepOptions {
  readonly group?: string | undefined;
  readonly max?: number | undefined;
  /** Letters a second. */
  readonly rate?: number | undefined;
  readonly signal: AbortSignal;
  readonly onProgress: (moved: number) => void;
  /** Told when nothing can be received because another run holds it. */
  readonly onWait: () => void;
}

export interface Swept {
  readonly moved: number;
  /** Groups whose next letter arrived after the start, and groups whose next letter the destination does not accept. */
  readonly groupsLeft: { readonly newer: number; readonly foreign: number };
  /** What ended the sweep early. */
  readonly cause?: unknown;
}

/** Longer than any run of ours can leave a letter in flight. */
const PATIENCE_MS = (LONGEST_HOLD_SECONDS + 10) * 1000;
/** While the consumer keeps failing, no receive comes back empty. This long with only newer letters counts as empty. */
const TRICKLE_MS = 5_000;

/** Moves the letters that were there at the start: each is stored, and only then deleted. */
export async function sweep(queues: Queues, destination: Destination, options: SweepOptions): Promise<Swept> {
  const run = new Sweep(queues, destination, options);
  await Hand.open(queues.sqs, queues.deadLetters.url, (hand) => run.through(hand)).catch(run.halt);
  return { moved: run.moved, groupsLeft: run.groupsLeft, cause: run.cause };
}

class Sweep {
  moved = 0;
  cause: unknown;
  readonly groupsLeft = { newer: 0, foreign: 0 };
  /** Once a letter stays, so do its followers. */
  readonly #closedGroups = new Set<string>();
  readonly #moves = new Set<Promise<void>>();
  #moving = 0;
  #newerHeld = 0;
  #lastFoundAt = Date.now();
  #nextMoveAt = 0;

  constructor(
    private readonly queues: Queues,
    private readonly destination: Destination,
    private readonly options: SweepOptions,
  ) {}

  readonly halt = (error: unknown): void => {
    this.cause ??= error;
  };

  async through(hand: Hand): Promise<void> {
    await this.#receiveAll(hand).catch(this.halt);
    await Promise.all(this.#moves);
  }

  async #receiveAll(hand: Hand): Promise<void> {
    const { max = Infinity, rate = Infinity, signal } = this.options;
    while (this.cause === undefined && this.moved < max) {
      await this.#pace();
      signal.throwIfAborted();
      const most = Math.min(SQS.batchEntries, max - this.moved - this.#moving, Math.ceil(rate));
      const idle = this.#moves.size === 0;
      if (most > 0 && this.#moves.size < CALLS_AT_ONCE && (await this.#receive(hand, most, false))) continue;
      // A move that ends lets SQS offer more of its groups.
      if (this.#moves.size > 0) await Promise.race(this.#moves);
      else if (idle && most > 0 && (await this.#isDone(hand, most))) return;
    }
  }

  /** The counts come first, so that a hold which lapses in between is caught by the receive. */
  async #isDone(hand: Hand, most: number): Promise<boolean> {
    const { sqs, deadLetters } = this.queues;
    const now = await readQueue(sqs, deadLetters.url);
    const unaccounted = totalIn(deadLetters) > this.moved + hand.size - this.#newerHeld;
    const heldElsewhere = hand.size === 0 ? totalIn(now) > 0 : now.inFlight > hand.size;
    if (await this.#receive(hand, most, true)) return false;
    if (!unaccounted || !heldElsewhere) return true;

    if (Date.now() - this.#lastFoundAt > PATIENCE_MS) {
      const held = counted(now.inFlight - hand.size, 'dead letter');
      throw new Error(`Something else keeps ${held} in flight. Is another run, or a consumer, reading ${now.name}?`);
    }
    this.options.onWait();
    return false;
  }

  /** Receives a batch and starts to move it. The answer is whether there may be more to receive at once. */
  async #receive(hand: Hand, most: number, wait: boolean): Promise<boolean> {
    const batch = await hand.receive(most, { wait });
    const newer = batch.filter((letter) => this.#isNewer(letter)).length;
    this.#newerHeld += newer;
    if (newer < batch.length) this.#lastFoundAt = Date.now();

    const letters = batch.filter((letter) => this.#takes(letter));
    if (letters.length > 0) {
      const move: Promise<void> = this.#move(hand, letters)
        .catch(this.halt)
        .finally(() => this.#moves.delete(move));
      this.#moves.add(move);
    }
    return batch.length === most || (batch.length > 0 && Date.now() - this.#lastFoundAt < TRICKLE_MS);
  }

  #isNewer({ arrivedAt }: Letter): boolean {
    return arrivedAt >= this.queues.deadLetters.asOf;
  }

  #takes(letter: Letter): boolean {
    const { group = letter.groupId } = this.options;
    if (letter.groupId !== group || this.#closedGroups.has(group)) return false;
    const why = this.#isNewer(letter) ? 'newer' : this.destination.accepts(letter) ? undefined : 'foreign';
    if (!why) return true;
    this.groupsLeft[why]++;
    this.#closedGroups.add(group);
    return false;
  }

  async #move(hand: Hand, letters: readonly Letter[]): Promise<void> {
    const { rate, onProgress } = this.options;
    this.#moving += letters.length;
    if (rate) this.#nextMoveAt = Math.max(this.#nextMoveAt, Date.now()) + (1000 * letters.length) / rate;
    const stored = await this.destination.store(letters, this.halt);
    for (const letter of letters) if (!stored.includes(letter)) this.#closedGroups.add(letter.groupId);
    this.#moving -= letters.length;
    this.moved += stored.length;
    onProgress(this.moved);
    await hand.delete(stored);
  }

  async #pace(): Promise<void> {
    const { signal } = this.options;
    const ms = this.#nextMoveAt - Date.now();
    if (ms > 0) await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
