import { pause } from '../../lambda/core/clock.js';
import { SQS } from '../../lambda/core/sqs.js';
import { counted } from '../../lambda/core/text.js';
import { readQueue, totalIn } from '../sqs/queue-state.js';
import { CALLS_AT_ONCE } from './batches.js';
import { Leases, LONGEST_LEASE_SECONDS } from './leases.js';
import type { Letter } from './letter.js';
import type { Queues } from './queues.js';

/** Where dead letters go. */
export interface Destination {
  accepts(letter: Letter): boolean;
  /** Returns those that are safely there, and so may be deleted. Of each group they are the first. */
  store(letters: readonly Letter[], halt: (error: unknown) => void): Promise<readonly Letter[]>;
}

export interface MoveOptions {
  readonly group?: string | undefined;
  readonly max?: number | undefined;
  /** Letters a second. */
  readonly rate?: number | undefined;
  readonly signal: AbortSignal;
  readonly onProgress: (moved: number) => void;
  /** Told when nothing can be received because another run has leased it. */
  readonly onWait: () => void;
}

export interface Moved {
  readonly moved: number;
  /** Groups whose next letter arrived after the start, and groups whose next letter the destination does not accept. */
  readonly groupsLeft: { readonly newer: number; readonly foreign: number };
  /** What ended the run early. */
  readonly cause?: unknown;
}

/** Longer than any run of ours can leave a letter in flight. */
const PATIENCE_MS = (LONGEST_LEASE_SECONDS + 10) * 1000;
/** While the consumer keeps failing, no receive comes back empty. This long with only newer letters counts as empty. */
const TRICKLE_MS = 5_000;
const ABORT_CHECK_MS = 100;

/** Moves the letters that were there at the start: each is stored, and only then deleted. */
export async function moveDeadLetters(queues: Queues, destination: Destination, options: MoveOptions): Promise<Moved> {
  const run = new Move(queues, destination, options);
  await Leases.open(queues, (leases) => run.through(leases)).catch(run.halt);
  return { moved: run.moved, groupsLeft: run.groupsLeft, cause: run.cause };
}

class Move {
  moved = 0;
  cause: unknown;
  readonly groupsLeft = { newer: 0, foreign: 0 };
  /** Once a letter stays, so do its followers. */
  readonly #closedGroups = new Set<string>();
  readonly #batches = new Set<Promise<void>>();
  #moving = 0;
  #newerLeased = 0;
  #lastFoundAt = 0;
  #nextMoveAt = 0;

  constructor(
    private readonly queues: Queues,
    private readonly destination: Destination,
    private readonly options: MoveOptions,
  ) {}

  readonly halt = (error: unknown): void => {
    this.cause ??= error;
  };

  async through(leases: Leases): Promise<void> {
    this.#lastFoundAt = this.queues.clock.now();
    await this.#receiveAll(leases).catch(this.halt);
    await Promise.all(this.#batches);
  }

  async #receiveAll(leases: Leases): Promise<void> {
    const { max = Infinity, rate = Infinity, signal } = this.options;
    while (this.cause === undefined && this.moved < max) {
      await this.#pace();
      signal.throwIfAborted();
      const most = Math.min(SQS.batchEntries, max - this.moved - this.#moving, Math.ceil(rate));
      const idle = this.#batches.size === 0;
      if (most > 0 && this.#batches.size < CALLS_AT_ONCE && (await this.#receive(leases, most, false))) continue;
      // A batch that ends lets SQS offer more of its groups.
      if (this.#batches.size > 0) await Promise.race(this.#batches);
      else if (idle && most > 0 && (await this.#isDone(leases, most))) return;
    }
  }

  /**
   * Counts first, then receives. The other way round, another run's lease could lapse between the two: the receive
   * would find nothing, the counts would show nothing in flight, and this run would end with that letter left.
   */
  async #isDone(leases: Leases, most: number): Promise<boolean> {
    const { sqs, deadLetters } = this.queues;
    const now = await readQueue(sqs, deadLetters.url);
    const unaccounted = totalIn(deadLetters) > this.moved + leases.size - this.#newerLeased;
    const leasedElsewhere = leases.size === 0 ? totalIn(now) > 0 : now.inFlight > leases.size;
    if (await this.#receive(leases, most, true)) return false;
    if (!unaccounted || !leasedElsewhere) return true;

    if (this.queues.clock.now() - this.#lastFoundAt > PATIENCE_MS) {
      const held = counted(now.inFlight - leases.size, 'dead letter');
      throw new Error(`Something else keeps ${held} in flight. Is another run, or a consumer, reading ${now.name}?`);
    }
    this.options.onWait();
    return false;
  }

  /** Receives a batch and starts to move it. The answer is whether there may be more to receive at once. */
  async #receive(leases: Leases, most: number, wait: boolean): Promise<boolean> {
    const batch = await leases.receive(most, { wait });
    const newer = batch.filter((letter) => this.#isNewer(letter)).length;
    this.#newerLeased += newer;
    if (newer < batch.length) this.#lastFoundAt = this.queues.clock.now();

    const letters = batch.filter((letter) => this.#takes(letter));
    if (letters.length > 0) {
      const move: Promise<void> = this.#move(leases, letters)
        .catch(this.halt)
        .finally(() => this.#batches.delete(move));
      this.#batches.add(move);
    }
    return batch.length === most || (batch.length > 0 && this.queues.clock.now() - this.#lastFoundAt < TRICKLE_MS);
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

  async #move(leases: Leases, letters: readonly Letter[]): Promise<void> {
    const { rate, onProgress } = this.options;
    this.#moving += letters.length;
    if (rate) this.#nextMoveAt = Math.max(this.#nextMoveAt, this.queues.clock.now()) + (1000 * letters.length) / rate;
    const stored = await this.destination.store(letters, this.halt);
    for (const letter of letters) if (!stored.includes(letter)) this.#closedGroups.add(letter.groupId);
    this.#moving -= letters.length;
    this.moved += stored.length;
    onProgress(this.moved);
    await leases.delete(stored);
  }

  async #pace(): Promise<void> {
    const { clock } = this.queues;
    while (clock.now() < this.#nextMoveAt && !this.options.signal.aborted) {
      await pause(clock, Math.min(this.#nextMoveAt - clock.now(), ABORT_CHECK_MS));
    }
  }
}
