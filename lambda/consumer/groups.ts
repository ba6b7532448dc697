import { followersOf, type Group } from '../core/delivery.js';
import { isLastReceive } from '../policy/budget.js';
import type { Decision, Turn } from '../policy/decision.js';
import type { RecoveryPlan } from '../policy/recovery.js';
import { decideStart } from '../policy/start.js';
import { attempt } from './attempt.js';
import type { HandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { type Result, settle } from './settle.js';
import { callShared, sharedCallFor } from './shared-call.js';

/** Runs the groups in lanes. A lane takes one group after another, and all lanes run at once. */
export async function runGroups(invocation: Invocation, plan: RecoveryPlan): Promise<HandBack[]> {
  const { memory, options } = invocation;
  const { groups } = plan;
  const isNormal = plan.mode === 'normal';
  const count = Math.min(isNormal ? (options.concurrency ?? Infinity) : 1, memory.lanes, groups.length);

  // A batch function gets all that it can in one call. The lanes then settle those messages, and run the rest.
  const shared = isNormal && !plan.mustReturn ? sharedCallFor(invocation, groups) : undefined;
  if (shared) await callShared(invocation, shared);

  const toRun = groups.values();
  const handBacks: HandBack[] = [];
  await Promise.all(groups.slice(0, count).map(() => new Lane(invocation, plan, count, !shared).run(toRun, handBacks)));
  return handBacks;
}

class Lane {
  constructor(
    private readonly invocation: Invocation,
    private readonly plan: RecoveryPlan,
    private readonly lanes: number,
    /** Nothing has run in it yet. */
    private first: boolean,
  ) {}

  /** Each group goes on in order until one of its messages is handed back, which takes its followers along. */
  async run(groups: Iterable<Group>, handBacks: HandBack[]): Promise<void> {
    for (const group of groups) {
      let result: Result = 'settled';
      for (let rest: Group | undefined = group; rest && result === 'settled'; rest = followersOf(rest)) {
        result = await this.takeTurn(group, rest);
      }
      if (result !== 'settled') handBacks.push(result);
    }
  }

  /** `messages` are what is left of `group`. It is the turn of the first. */
  private takeTurn(group: Group, messages: Group): Result | Promise<Result> {
    const { invocation, lanes, plan } = this;
    const turn = { isWatched: plan.mode === 'watched', first: this.first, lanes };
    const start = invocation.decided.get(messages[0]) ?? this.decideStart(group, messages, turn);
    if (start !== 'run') return settle(invocation, messages, start);

    this.first = false;
    const shared = turn.isWatched ? undefined : sharedCallFor(invocation, [messages]);
    if (!shared) return attempt(invocation, messages, turn);
    // That call either decides its fate or leaves it to run singly.
    return callShared(invocation, shared).then(() => this.takeTurn(group, messages));
  }

  private decideStart(group: Group, messages: Group, { isWatched, first, lanes }: Turn): Decision | 'run' {
    const { deadline, ledger, platform, supervisor } = this.invocation;
    return decideStart(ledger.historyOf(messages[0]), {
      isWatched,
      first,
      lanes,
      // A message with fewer receives joined the group after the batch that came back unexplained.
      isUnexplained: this.plan.unexplained.includes(group) && messages[0].receiveCount === group[0].receiveCount,
      timeLeftMs: deadline.workUntil - platform.clock.now(),
      longestRunMs: supervisor.longestMs,
      running: supervisor.running,
      isLastReceive: isLastReceive(messages, platform.limits),
      mustReturn: this.plan.mustReturn,
      ledgerHasFailed: ledger.hasFailedToWrite,
    });
  }
}
