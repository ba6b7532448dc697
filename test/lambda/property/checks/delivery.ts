// Guarantees 1, 4, 5 and 6: what runs when, what is acknowledged, and what that costs.
import { canHold, FOREVER, hasRoom, isCalm, isHealthy, isOrderly } from '../facts.js';
import { count, ended, REACHED } from './shared.js';

/**
 * A redelivery does not tell when it was received. So after a throttle that took nearly all of the visibility timeout,
 * only SQS's refusal tells the handler that its extension came too late. docs/localstack.md has this limit.
 */
function mayHaveExtendedLate({ faults, oldHandlesWork, timeoutSeconds, visibilityTimeoutSeconds }, simulation) {
  if (!oldHandlesWork || !faults.throttle) return false;
  const extendsWithin = faults.aws ? timeoutSeconds : 1.1;
  return [...simulation.timeline.matchAll(/a throttle held a batch for ([\d.]+) s/g)]
    .map(([, text]) => visibilityTimeoutSeconds - Number(text))
    .some((secondsLeft) => secondsLeft > 0 && secondsLeft < extendsWithin);
}

/** SQS frees a group when its messages go in this way, even while an invocation has them. */
const hasVanished = ({ fate }) => fate === 'expired' || fate === 'purged';

export const DELIVERY = {
  *order({ messages, neglect, settings }, { simulation, runs, runsOf, lettersOf }) {
    if (mayHaveExtendedLate(settings, simulation)) return;
    const settledAt = (index) =>
      Math.min(
        ...ended(runsOf[index], 'ok', 'discard').map(({ endedAt }) => endedAt),
        ...lettersOf[index].map(({ atSeconds }) => atSeconds),
        hasVanished(simulation.messages[index]) ? simulation.messages[index].endedAtSeconds : FOREVER,
        // A throttled batch still runs after a purge, and may then be held and resent, which hides that fate.
        messages[index].atSeconds < neglect?.purgeAt ? neglect.purgeAt : FOREVER,
      );
    for (const { index, group, startedAt, overtakenBy } of runs) {
      const before = messages.findLastIndex((message, other) => other < index && message.group === group);
      if (before >= 0 && runsOf[before].length > 1) yield REACHED;
      if (before >= 0 && settledAt(before) > startedAt) yield `#${index + 1} started before #${before + 1} was settled`;
      if (overtakenBy && ![index, overtakenBy.index].some((one) => hasVanished(simulation.messages[one])))
        yield `#${index + 1} was still running when its group went on`;
    }
  },

  /** Delivery is at least once, but a replay must end where the first pass did, unless AWS lost track of it. */
  *'order of a replay'({ messages, settings }, { simulation, runs }) {
    if (mayHaveExtendedLate(settings, simulation)) return;
    if (simulation.log.some(({ task }) => task === 'delete' || task === 'write-ledger')) return;
    for (const group of new Set(messages.map((message) => message.group))) {
      // A handler without holds runs past a closed group's letters.
      const finishes = ended(runs, 'ok').flatMap((run) => (run.group === group && !run.areHoldsOff ? run.index : []));
      if (new Set(finishes).size < finishes.length) yield REACHED;
      const furthest = Math.max(...finishes.filter((index) => simulation.messages[index].fate === 'succeeded'));
      if (finishes.at(-1) < furthest && !hasVanished(simulation.messages[finishes.at(-1)]))
        yield `#${finishes.at(-1) + 1} had the last word in group ${group}`;
    }
  },

  *'nothing lost'(_, { simulation, runsOf, lettersOf }) {
    const heldGroups = simulation.messages.flatMap(({ fate, groupId }) => (fate === 'held' ? groupId : []));
    for (const [index, { fate, groupId, receives }] of simulation.messages.entries()) {
      if (['expired', 'backstop', 'purged'].includes(fate)) continue;
      if (receives > 1) yield REACHED;
      const isAccountedFor = ended(runsOf[index], 'ok', 'discard').length + lettersOf[index].length > 0;
      const isKept = ['held', 'waiting'].includes(fate)
        ? heldGroups.includes(groupId)
        : isAccountedFor && fate !== 'lost';
      if (!isKept) yield `#${index + 1} ended as ${fate} after ${receives} receives`;
    }
  },

  /** However tight the limits, only something that the handler cannot control lets the queue take a message. */
  *'nothing left to the queue'(scenario, { simulation }) {
    const isInControl = hasRoom(scenario) || (isCalm(scenario) && !scenario.settings.faults.throttle);
    for (const [index, { fate, receives, verdict }] of isInControl ? simulation.messages.entries() : []) {
      if (['backstop', 'retention'].includes(verdict?.reason)) yield REACHED;
      if (['expired', 'backstop'].includes(fate)) yield `#${index + 1} ended as ${fate} after ${receives} receives`;
    }
  },

  /** A backlog of under half the retention period leaves a message the time to come back once, and so to learn of it. */
  *'nothing expires behind a backlog'({ backlogSeconds }, { simulation, runsOf }) {
    for (const [index, { fate }] of backlogSeconds ? simulation.messages.entries() : []) {
      const [first, second] = runsOf[index];
      if (second?.startedAt > first?.startedAt + backlogSeconds / 2) yield REACHED;
      if (fate === 'expired') yield `#${index + 1} expired behind a backlog of ${backlogSeconds} s`;
    }
  },

  *durable({ options, settings }, { simulation, runsOf }) {
    // With `checkpoint`, returning means durable. Without the ledger, a return cannot be told from a crash.
    if (options.checkpoint || settings.faults.aws || settings.faults.crash) return;
    for (const [index, { fate }] of simulation.messages.entries()) {
      const returned = ended(runsOf[index], 'ok');
      if (returned.some(({ undone }) => undone)) yield REACHED;
      if (fate === 'succeeded' && returned.every(({ undone }) => undone))
        yield `#${index + 1} was acknowledged although its wrapper failed`;
    }
  },

  *'not repeated'(scenario, { runs, runsOf, lettersOf, simulation }) {
    if (!isOrderly(scenario)) return;
    if (count(runs, 'ok') > 0 && count(runs, 'ok') < runs.length) yield REACHED;
    for (const [index, own] of runsOf.entries()) {
      // A run that ignores the abort at the deadline can still reach its end in the moments before the process does.
      const finished = ended(own, 'ok', 'discard');
      if (finished.filter(({ late }) => !late).length > 1) yield `#${index + 1} finished ${finished.length} times`;
      const { fate, resentAtSeconds } = simulation.messages[index];
      if (fate !== 'backstop' && resentAtSeconds === undefined && lettersOf[index].length > 1)
        yield `#${index + 1} was dead-lettered twice`;
    }
  },

  *'free when healthy'(scenario, { simulation: { awsCalls, invocations } }) {
    const { options, settings, outage } = scenario;
    if (!isCalm(scenario) || !isHealthy(scenario) || outage || settings.faults.throttle || options.checkpoint) return;
    if (settings.maxRunsPerSecond) return;
    yield REACHED;
    // A handler that can hold reads its groups' rows.
    const allowed = canHold(scenario) ? { BatchGetItem: invocations, PutItem: 0 } : {};
    // In strict order, a group's row is written before a message's last receive is risked, and cleared after.
    if (options.whenExhausted === 'hold' && settings.maxReceiveCount === 1)
      allowed.PutItem = 2 * scenario.messages.length;
    for (const [call, calls] of Object.entries(awsCalls)) {
      if (calls > (allowed[call] ?? 0)) yield `a healthy workload made ${calls} calls of ${call}`;
    }
  },
};
