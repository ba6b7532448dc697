// A closed group reopens in order and loses nothing, whatever its producer, its operators and its deploys do.
import { FOREVER, isCalm, isSound } from '../facts.js';
import { barsOf, openingsOf, settledAt } from './holds.js';
import { REACHED } from './shared.js';

/** Each retry of a named group, with how it went. One that was killed has no `endedAtSeconds`. */
const retriesOf = ({ steps, simulation }) =>
  steps.flatMap((step, place) =>
    step.action === 'retry' && step.groupId
      ? { ...step, ...simulation.operator[place], group: Number(step.groupId.slice(1)) }
      : [],
  );

/** The messages of a group from its first hold on, but for those that SQS has destroyed. None if a skip may have opened it. */
function owedBy(group, scenario, happened) {
  const bars = barsOf(scenario, happened);
  const bar = bars.find((one) => one.group === group);
  if (!bar || openingsOf(group, happened).length > 0) return [];
  // One that has run in the open group, and was never held, bars nothing once it has left the queue.
  const freeAt = (index) => {
    const { endedAtSeconds, resentAtSeconds } = happened.simulation.messages[index];
    const hasRunFreely = resentAtSeconds === undefined && happened.runsOf[index].length > 0;
    const isOrdinary = hasRunFreely && !bars.some((one) => one.index === index);
    return Math.min(settledAt(index, happened), (isOrdinary && endedAtSeconds) || FOREVER);
  };
  return happened.simulation.messages.flatMap(({ fate, groupId, resentAtSeconds }, index) =>
    index >= bar.index && groupId === `g${group}` && !['expired', 'purged'].includes(fate)
      ? {
          index,
          resentAtSeconds,
          since: bar.since,
          sentAt: scenario.messages[index].atSeconds,
          settledAt: freeAt(index),
        }
      : [],
  );
}

/** The order of each group that was retried. It is reached if a retry of which `isOfKind` holds sent a copy. */
const keepsOrder = (isOfKind) =>
  function* (scenario, happened) {
    const retries = retriesOf(happened);
    for (const retry of retries) {
      const owed = owedBy(retry.group, scenario, happened);
      const isAtWork = ({ resentAtSeconds: at }) => at >= retry.atSeconds && at <= (retry.endedAtSeconds ?? FOREVER);
      if (!owed.some(isAtWork) || !isOfKind({ ...retry, owed, retries, scenario, happened })) continue;
      yield REACHED;
      for (const [place, { index, since }] of owed.entries()) {
        // Runs from before the hold are left to the check of order.
        for (const { startedAt } of happened.runsOf[index].filter(
          (run) => !run.areHoldsOff && run.startedAt >= since,
        )) {
          const passed = owed.slice(0, place).find((earlier) => earlier.settledAt > startedAt);
          if (passed) yield `#${index + 1} ran at ${startedAt} s, before #${passed.index + 1} was settled`;
        }
      }
    }
  };

export const REOPENING = {
  'a message that arrives during a reopening waits its turn': keepsOrder(({ owed }) =>
    owed.some(({ sentAt, resentAtSeconds }) => sentAt > owed[0].resentAtSeconds && resentAtSeconds),
  ),
  'a reopening survives a kill': keepsOrder(({ endedAtSeconds }) => endedAtSeconds === undefined),
  'a reopening survives a second operator': keepsOrder(({ atSeconds, endedAtSeconds, retries }) =>
    retries.some((other) => other.atSeconds > atSeconds && other.atSeconds < endedAtSeconds),
  ),
  'a reopening survives a deploy without holds': keepsOrder(({ happened }) =>
    happened.log.some(({ message }) => message.includes('only a handler that can hold')),
  ),

  *'a reopening leaves the letters from before the hold'(scenario, happened) {
    const [first] = owedBy(0, scenario, happened);
    const isKept = (letter) => happened.simulation.deadLetters.includes(letter);
    if (!first?.resentAtSeconds) return;
    // A hold whose write seemed to fail may have begun all the same.
    const held = happened.log
      .flatMap(({ event, messageId }) => (event === 'hold' ? happened.indexById(messageId) : []))
      .filter((index) => scenario.messages[index].group === 0);
    for (const [index, letters] of happened.lettersOf.slice(0, Math.min(first.index, ...held)).entries()) {
      if (letters.length > 0) yield letters.some(isKept) ? REACHED : `the letter of #${index + 1} was taken`;
    }
  },

  *'a letter leaves only once its message is settled'(_, happened) {
    const { simulation, lettersOf } = happened;
    for (const [index, letters] of lettersOf.entries()) {
      if (letters.length === 0 || !letters.every((letter) => simulation.redriven.includes(letter))) continue;
      yield settledAt(index, happened) < FOREVER ? REACHED : `#${index + 1} has no letter left, and was never settled`;
    }
  },

  *'a group that is reported as reopened has nothing left to run'(scenario, happened) {
    for (const { group, groups, endedAtSeconds } of retriesOf(happened)) {
      if (groups[0]?.result !== 'reopened') continue;
      for (const { index, settledAt } of owedBy(group, scenario, happened)) {
        const wasParked = happened.lettersOf[index].some(({ atSeconds }) => atSeconds < endedAtSeconds);
        if (wasParked) yield settledAt <= endedAtSeconds ? REACHED : `#${index + 1} was left behind in an open group`;
      }
    }
  },

  /** Its producer has stopped, no other operator is at work, and from the hold on, only one run fails. */
  *'a retry that nothing disturbs opens the group'(scenario, happened) {
    const { messages, settings } = scenario;
    const last = happened.steps.toSorted((a, b) => b.atSeconds - a.atSeconds)[0];
    const isAlone =
      last &&
      [...happened.steps, ...messages].every((other) => other === last || other.atSeconds < last.atSeconds - 1_000);
    const held = messages.findIndex(({ script }) => script.join() !== 'reject');
    const isMended =
      messages[held]?.script.join() === 'gap,ok' &&
      messages.every((_, index) => index <= held || isSound(scenario, index));
    const isPlain =
      last?.action === 'retry' && last.groupId === 'g0' && !last.killAfterCalls && !last.confirmAfterSeconds;
    if (
      !isPlain ||
      !isAlone ||
      !isMended ||
      !isCalm(scenario) ||
      settings.faults.throttle ||
      settings.maxReceiveCount < 60
    )
      return;
    const owed = owedBy(0, scenario, happened);
    for (const { index, settledAt } of owed[0]?.resentAtSeconds ? owed : [])
      yield settledAt < FOREVER ? REACHED : `#${index + 1} never ran`;
    if (owed[0]?.resentAtSeconds && happened.simulation.closedGroups.includes('g0')) yield 'the group is left closed';
  },
};
