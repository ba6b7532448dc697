import { followersOf, type Group } from '../core/delivery.js';
import { isLastReceive } from '../policy/budget.js';
import type { Plan } from '../policy/recovery.js';
import { attempt, type Turn } from './attempt.js';
import { deadLetter } from './dead-letter.js';
import { type HandBack, handBack, recordHandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';

/** The next message is expected to take this many times as long as the longest so far. */
const CAUTION = 1.25;

/** Runs the groups in as many lanes as may run at once. Returns what they hand back. */
export async function runGroups<Data>(
  invocation: Invocation<Data>,
  groups: readonly Group[],
  plan: Plan,
): Promise<HandBack[]> {
  const count = Math.min(plan.alone ? 1 : (invocation.options.concurrency ?? groups.length), groups.length);
  const waiting = groups.values();
  const lanes = groups.slice(0, count).map(() => runLane(invocation, waiting, plan, count));
  const handBacks: HandBack[] = [];
  for (const lane of await Promise.all(lanes)) handBacks.push(...lane);
  invocation.supervisor.stop();
  return handBacks;
}

/** Takes one waiting group after another, and runs each in order until one of its messages must wait. */
async function runLane<Data>(
  invocation: Invocation<Data>,
  waiting: Iterable<Group>,
  { alone, unexplained }: Plan,
  lanes: number,
): Promise<HandBack[]> {
  const handBacks: HandBack[] = [];
  let first = true;
  for (const group of waiting) {
    let stop: HandBack | undefined;
    for (let rest: Group | undefined = group; rest && !stop; rest = followersOf(rest)) {
      const { settled, verdict } = invocation.books.history(rest[0]);
      if (settled) continue;
      if (verdict) {
        stop = await deadLetter(invocation, rest, verdict);
        continue;
      }
      const turn: Turn = { alone, first, lanes };
      const why = reasonNotToStart(invocation, rest, turn);
      if (!why) first = false;
      // A message with fewer receives joined the group after the batch that came back unexplained.
      const isSuspect = unexplained.includes(group) && rest[0].receiveCount === group[0].receiveCount;
      stop = await (why ? handBackUnstarted(invocation, rest, why, isSuspect) : attempt(invocation, rest, turn));
    }
    if (stop) handBacks.push(stop);
  }
  return handBacks;
}

function reasonNotToStart<Data>(
  { books, deadline, platform, supervisor }: Invocation<Data>,
  messages: Group,
  { alone, first, lanes }: Turn,
): string | undefined {
  const leftMs = deadline.workUntil - platform.clock.now();
  if (leftMs <= 0) return 'the time is up';
  // Handing these back would give them to the backstop, so no precaution is worth it.
  if (isLastReceive(messages, platform.limits)) return undefined;
  if (supervisor.running >= lanes) return 'work that ignored its signal is still running in its place';
  // A start whose end is not on record would put the blame for a crash on the wrong message.
  if (alone && books.hasFailedToWrite) return 'it could not run alone';
  return first || leftMs > supervisor.longestMs * CAUTION ? undefined : 'it is unlikely to finish in the time left';
}

async function handBackUnstarted<Data>(
  invocation: Invocation<Data>,
  messages: Group,
  why: string,
  isSuspect: boolean,
): Promise<HandBack> {
  invocation.report.handedBack(messages, why);
  // A group that may hold the culprit of a crash stays unexplained, so that it runs alone next time too.
  return isSuspect ? handBack(invocation, messages) : recordHandBack(invocation, messages);
}
