import type { DeadLetter, Filter, GroupFilter, OutageState, Peeked, StuckGroup } from './messages.js';
import type { Problem } from './problem.js';

interface Noted {
  /** Why, for the history. At most 500 characters. */
  readonly note?: string | undefined;
}

interface Paced {
  /** The most groups or letters in a second. */
  readonly rate?: number | undefined;
}

interface Mending {
  /** A body in place of the message's own. It needs one group, or one id. */
  readonly body?: string | undefined;
  /** Takes a body that is not JSON although the original was, and reopens a group although a follower's letter is missing. */
  readonly force?: boolean | undefined;
}

/** Retries or skips the first message of groups. Give `groups`, a `filter` or both. The filter `{}` selects all. */
export interface GroupsRequest extends Noted, Paced, Mending {
  readonly action: 'retry' | 'skip';
  /** Each must be stuck and meet the filter, or no plan is made. A closed group must be named, or its state be. */
  readonly groups?: readonly string[] | undefined;
  readonly filter?: GroupFilter | undefined;
  /** To reopen a group, sends another copy of its held message. If an earlier retry's copy is still on its way, both run. */
  readonly resend?: boolean | undefined;
  /** Waits for the end of each run or skip. */
  readonly wait?: boolean | undefined;
}

interface Selecting extends Noted {
  /** Without it, all. A delete needs one. */
  readonly filter?: Filter | undefined;
  readonly max?: number | undefined;
}

export type LettersRequest =
  | (Selecting & Paced & Mending & { readonly action: 'redrive' })
  | (Selecting & { readonly action: 'delete' })
  | (Selecting & { readonly action: 'drain'; readonly file: string; readonly anyQueue?: boolean | undefined });

export interface MappingRequest extends Noted {
  readonly action: 'pause' | 'resume';
  /** Its UUID, if the queue has several. */
  readonly mapping?: string | undefined;
}

export interface DismissRequest extends Noted, Paced {
  readonly action: 'dismiss-outage';
}

export type Request = GroupsRequest | LettersRequest | MappingRequest | DismissRequest;
export type Action = Request['action'];

/** What a plan will do. */
export interface Preview {
  readonly action: Action;
  /** When it was made. */
  readonly asOf: string;
  /** There is nothing to do. */
  readonly isEmpty: boolean;
  /** What will happen and what follows from it, in sentences. */
  readonly summary: readonly string[];
  /** What to know before saying yes, such as that the consumer is paused. */
  readonly warnings: readonly string[];
  /** The command that does the same, quoted for a POSIX shell. It takes a mended body from `mended.json`. */
  readonly command: string;
  /** The groups that it retries or skips. */
  readonly groups: readonly StuckGroup[];
  /** The dead letters that the ledger lists and that match. Any that arrive after the plan was made are left. */
  readonly letters: readonly DeadLetter[];
  /** About how many dead letters the ledger does not list. Those of them that match are taken too. */
  readonly unlisted: number;
  /** The outage that it dismisses. */
  readonly outage: OutageState | null;
}

export interface Progress {
  readonly done: number;
  /** `null` if it is not known. */
  readonly total: number | null;
  /** Such as `Redrove 120 dead letters`. */
  readonly text: string;
}

export interface ApplyOptions extends Noted {
  /** Stops it at the next safe point. It then resolves with what was done. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Told a sentence when the work is about to stand still, or goes on without the ledger. */
  readonly onNotice?: ((notice: string) => void) | undefined;
}

/** `partly`: it ran to its end, but not all went as asked. `stopped`: by the signal. `failed`: by the `problem`. */
export type Ending = 'done' | 'partly' | 'stopped' | 'failed';

interface Ended {
  readonly ending: Ending;
  /** How many groups, letters or mappings it changed. */
  readonly count: number;
  /** What happened, in sentences. */
  readonly summary: readonly string[];
  /** What it left undone and what to do next. A line that begins with two spaces is a command. */
  readonly notes: readonly string[];
  readonly problem?: Problem;
}

export interface GroupResult {
  readonly groupId: string;
  readonly messageId: string;
  /** The instruction that is in force. */
  readonly action: 'retry' | 'skip' | null;
  /** That instruction is someone else's, who was first. */
  readonly overruled: boolean;
  /**
   * - `obeyed`: the handler has taken the instruction up.
   * - `woken`: the message is visible, and the next receive obeys.
   * - `overdue`: its wait is over, but nothing has received it.
   * - `not-woken`: it is obeyed when its wait ends.
   * - `moved-on`: the message was settled or dead-lettered without the instruction.
   * - `opened`: a closed group was skipped.
   * - `still-closed`: a closed group was not put back in order. `error` says why.
   */
  readonly result: 'obeyed' | 'woken' | 'overdue' | 'not-woken' | 'moved-on' | 'opened' | 'still-closed';
  /** Followers that SQS refused to wake. They stay in order, and come when the old wait ends. */
  readonly followersLeft: number;
  /** With `wait`: what became of the message. One that is `settled` has succeeded or was discarded. */
  readonly outcome?: 'settled' | 'dead-lettered' | 'waiting';
  readonly error?: string;
}

export interface GroupsResult extends Ended {
  readonly groups: readonly GroupResult[];
  /** Groups that were not begun, or not finished. */
  readonly unfinished: number;
}

export interface LettersResult extends Ended {
  readonly deadLetterQueueUrl: string;
  /** The groups that it left at a letter which is newer than the plan, may be another queue's, or is a closed group's. */
  readonly groupsLeft: { readonly newer: number; readonly foreign: number; readonly closed: number };
  /** Matches that lie behind ten other letters of their group, and the commands that reach them. */
  readonly behind: {
    readonly count: number;
    /** There are no others. */
    readonly exact: boolean;
    readonly groups: readonly string[];
    readonly steps: readonly string[];
  } | null;
  /** The groups in which a letter went ahead of an earlier one. */
  readonly overtaken: readonly string[];
  /** The letters that the queue refused. Each stays, with its followers. */
  readonly failed: readonly { readonly groupId: string; readonly code: string; readonly reason: string }[];
}

export interface MappingResult extends Ended {
  readonly mapping: string;
  readonly retentionSeconds: number;
}

export type Result = GroupsResult | LettersResult | MappingResult;

export interface Plan<Outcome extends Result = Result> {
  readonly preview: Preview;
  /** Whether any of what it shows has moved on. Applying a stale plan is safe, but does less than it shows. */
  isStale(): Promise<boolean>;
  /** Acts on what the preview shows, and on nothing else. A plan is applied once. It throws only if it changed nothing. */
  apply(options?: ApplyOptions): Promise<Outcome>;
}

export interface PeekOptions {
  /** @default 100 */
  readonly max?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  readonly onNotice?: ((notice: string) => void) | undefined;
}

export interface LettersPlan extends Plan<LettersResult> {
  /** Receives the letters that it would take, and leaves them where they are. */
  peek(options?: PeekOptions): Promise<Peeked>;
}

export type PlanFor<Asked extends Request> = Asked extends LettersRequest
  ? LettersPlan
  : Plan<Asked extends MappingRequest ? MappingResult : GroupsResult>;
