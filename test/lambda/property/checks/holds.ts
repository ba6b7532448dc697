// A hold fails closed: whatever takes the held message from the queue, no later one runs until an operator says so.
import { FOREVER } from '../facts.js';
import { mayFailWrites } from '../faults.js';
import { ended, LIMITS, REACHED } from './shared.js';

/** The fates and reasons with which a message leaves the queue although no rule of the handler has settled it. */
const UNSETTLED = ['expired', 'purged', 'group-closed', ...LIMITS];

const reasonOf = ({ attributes }) => JSON.parse(attributes['unjam.verdict']?.StringValue ?? '{}').reason ?? 'backstop';

/** When a success, a rule or a skip first settled this message, or its copy that an operator sent. */
export function settledAt(index, { runsOf, lettersOf }) {
  return Math.min(
    ...ended(runsOf[index], 'ok', 'discard').map(({ endedAt }) => endedAt),
    ...lettersOf[index].flatMap((letter) => (UNSETTLED.includes(reasonOf(letter)) ? [] : letter.atSeconds)),
  );
}

/** When each message began to bar its group: it was held, or the queue's limits ended attempts that would have led to a hold. */
export function barsOf({ messages, options, settings }, { log, lettersOf, runsOf, indexById }) {
  // While the ledger takes no writes, nothing can be held. docs/strict-order.md has this limit.
  const holds = log.filter(
    ({ event, atSeconds }) => event === 'hold' && !mayFailWrites(settings.faults.aws, atSeconds),
  );
  return messages.flatMap(({ group }, index) => {
    const isGivenUp = (letter) => letter.attributes['unjam.verdict'] && LIMITS.includes(reasonOf(letter));
    const wouldBeHeld = ({ atSeconds }) => {
      const last = runsOf[index].findLast(({ startedAt }) => startedAt <= atSeconds);
      return options.whenExhausted === 'hold' || (last?.ended && last.step === 'gap' && !last.areHoldsOff);
    };
    const since = Math.min(
      holds.find(({ messageId }) => indexById(messageId) === index)?.atSeconds ?? FOREVER,
      ...lettersOf[index].flatMap((letter) => (isGivenUp(letter) && wouldBeHeld(letter) ? letter.atSeconds : [])),
    );
    return since < FOREVER ? { index, group, since } : [];
  });
}

/** How a message first left the queue without being settled, if it did. */
function lossOf({ fate, verdict, resentAtSeconds }) {
  if (resentAtSeconds !== undefined) return 'resent';
  if (fate !== 'dead-lettered') return UNSETTLED.includes(fate) ? fate : undefined;
  return LIMITS.includes(verdict.reason) ? 'given up' : verdict.reason === 'group-closed' ? 'parked' : undefined;
}

/**
 * Its group's row could not be cleared, and it had no receive left on which to try again. The group then closes although
 * the message was settled. docs/strict-order.md has this limit: "In doubt, a group closes".
 */
const leftInDoubt = ({ receives, endedAtSeconds }, { maxReceiveCount, faults }) =>
  receives === maxReceiveCount && mayFailWrites(faults.aws, endedAtSeconds);

/** When an operator's skip may have opened this group. One that was killed has not reported what it did. */
export const openingsOf = (group, { steps, simulation }) =>
  steps.flatMap(({ action, groupId, atSeconds }, place) => {
    const { endedAtSeconds, groups } = simulation.operator[place];
    const mayHaveOpened = endedAtSeconds === undefined || groups.some(({ result }) => result === 'opened');
    return action === 'skip' && groupId === `g${group}` && mayHaveOpened ? atSeconds : [];
  });

/** A check for the holds whose message was lost in this way. It is reached if a later message outlasted that one. */
const nothingRunsPast = (...losses) =>
  function* (scenario, happened) {
    const { simulation, runs } = happened;
    for (const { index, group, since } of barsOf(scenario, happened)) {
      const held = simulation.messages[index];
      if (!losses.includes(lossOf(held))) continue;
      const later = simulation.messages.slice(index + 1).filter(({ groupId }) => groupId === held.groupId);
      if (later.some(({ endedAtSeconds }) => endedAtSeconds > held.endedAtSeconds)) yield REACHED;

      const freeAt = Math.min(settledAt(index, happened), ...openingsOf(group, happened).filter((at) => at >= since));
      for (const run of runs.filter(({ areHoldsOff }) => !areHoldsOff)) {
        if (run.group === group && run.index > index && run.startedAt >= since && run.startedAt < freeAt)
          yield `#${run.index + 1} ran past #${index + 1}, which was held at ${since} s`;
      }
    }
  };

export const HOLDS = {
  'nothing runs past a hold': nothingRunsPast(undefined, 'parked'),
  'nothing runs past a hold that met the limits': nothingRunsPast('given up'),
  'nothing runs past a hold that the backstop took': nothingRunsPast('backstop'),
  'nothing runs past a hold that expired': nothingRunsPast('expired'),
  'nothing runs past a hold that was purged': nothingRunsPast('purged'),
  'nothing runs past a hold that was sent again': nothingRunsPast('resent'),

  /** So not for a redelivery, and not after a success, a rule or a skip has settled the held message. */
  *'a group closes only behind a message that left unsettled'({ messages, settings }, { simulation, lettersOf }) {
    const losses = simulation.messages.map((message) =>
      leftInDoubt(message, settings) ? 'in doubt' : lossOf(message),
    );
    for (const [index, letters] of lettersOf.entries()) {
      if (!letters.some((letter) => reasonOf(letter) === 'group-closed')) continue;
      const isCause = ({ group }, other) =>
        other < index && group === messages[index].group && losses[other] && losses[other] !== 'parked';
      yield messages.some(isCause) ? REACHED : `#${index + 1} found its group closed for no cause`;
    }
  },

  *'a redelivery closes no group'(scenario, happened) {
    const { messages } = happened.simulation;
    for (const { index, group, since } of barsOf(scenario, happened)) {
      const before = messages.slice(0, index).filter(({ groupId }) => groupId === `g${group}`);
      if (before.some(lossOf) && lossOf(before.find(lossOf)) !== 'parked') continue;
      for (const { verdict, body, endedAtSeconds } of before) {
        if (verdict?.reason === 'group-closed') yield `#${Number(body) + 1} was taken for a later message`;
        else if (endedAtSeconds > since + scenario.settings.timeoutSeconds) yield REACHED;
      }
    }
  },

  *'a settled hold leaves its group open'(scenario, happened) {
    const { messages, closedGroups } = happened.simulation;
    for (const { index } of barsOf(scenario, happened)) {
      const { groupId, fate } = messages[index];
      const mayClose = (other) => other.groupId === groupId && (lossOf(other) || leftInDoubt(other, scenario.settings));
      if (fate === 'held' || messages.some(mayClose)) continue;
      yield closedGroups.includes(groupId) ? `the group of #${index + 1} is left closed` : REACHED;
    }
  },

  /** Whatever its producer sends meanwhile. A skip leaves the letters behind. */
  *'a reopened group runs in order'({ messages }, happened) {
    const { simulation, runsOf } = happened;
    for (const [index, { resentAtSeconds }] of simulation.messages.entries()) {
      if (resentAtSeconds === undefined || openingsOf(messages[index].group, happened).length > 0) continue;
      const freeAt = settledAt(index, happened);
      for (const [later, { group }] of messages.entries()) {
        if (later <= index || group !== messages[index].group) continue;
        for (const { startedAt } of runsOf[later].filter(
          (run) => run.startedAt > resentAtSeconds && !run.areHoldsOff,
        )) {
          yield startedAt >= freeAt ? REACHED : `#${later + 1} ran before the copy of #${index + 1} was settled`;
        }
      }
    }
  },

  /** A throttle can delay a batch until SQS has let it expire, and has delivered the next. Its letters then come late. */
  *"a closed group's letters are in order"({ commands, messages, settings }, { simulation }) {
    const hadExpired = ({ body, atSeconds }) => atSeconds > messages[body].atSeconds + settings.retentionSeconds;
    const isParked = (letter) => reasonOf(letter) === 'group-closed' && !hadExpired(letter);
    const closed = commands ? [] : simulation.deadLetters.filter(isParked);
    for (const groupId of new Set(closed.map((letter) => letter.groupId))) {
      const indexes = [...new Set(closed.flatMap((letter) => (letter.groupId === groupId ? Number(letter.body) : [])))];
      const isSorted = indexes.every((index, place) => place === 0 || indexes[place - 1] < index);
      if (indexes.length > 1)
        yield isSorted ? REACHED : `the letters of ${groupId} are ${indexes.map((one) => one + 1)}`;
    }
  },
};
