import { allowedRuns, isOpenEnded, neededReceives, THROWN } from './scenario.js';

const atLeastOne = (attempts) => (attempts === 'unlimited' ? Number.POSITIVE_INFINITY : Math.max(attempts, 1));
const isInvalid = ({ messages, options }, index) => options.schema && messages[index].invalid;
const isSound = (scenario, index) =>
  !isInvalid(scenario, index) && scenario.messages[index].script.every((step) => step === 'ok');
const count = (runs, ...steps) => runs.filter(({ step }) => steps.includes(step)).length;
const ended = (runs, ...steps) => runs.filter((run) => run.ended && steps.includes(run.step));
const uses = ({ messages }, ...steps) => messages.some(({ script }) => script.some((step) => steps.includes(step)));

function byGroup(messages, runs) {
  const groups = {};
  for (const { index } of runs) groups[messages[index].group] = [...(groups[messages[index].group] ?? []), index];
  return groups;
}

/** The process always answers, or says goodbye, and all that it writes is kept. */
function isOrderly(scenario) {
  const { crash, duplicate, aws } = scenario.settings.faults;
  return !crash && !duplicate && !aws && !uses(scenario, 'crash');
}

/** No run is cut short either, so each one counts. */
function isCalm(scenario) {
  const isQuick = ({ script, share }) => share < 0.01 && script.every((one) => one === 'ok' || THROWN.includes(one));
  return isOrderly(scenario) && scenario.options.hook !== 'hang' && scenario.messages.every(isQuick);
}

/** The queue's limits are as the construct advises, and AWS comes back if it goes down. */
function hasRoom(scenario) {
  const { maxReceiveCount, retentionSeconds, faults } = scenario.settings;
  if (retentionSeconds < 1_209_600 || faults.aws?.seconds === Number.POSITIVE_INFINITY) return false;
  return (
    maxReceiveCount === 1_000 || (maxReceiveCount > neededReceives(scenario) && isOrderly(scenario) && !faults.throttle)
  );
}

/** A limit of the queue was near when the handler gave up on this message. */
function metLimit(scenario, { verdict, receives, endedAtSeconds }, sentAtSeconds) {
  const { maxReceiveCount, retentionSeconds, timeoutSeconds } = scenario.settings;
  const kept = isOpenEnded(scenario) || uses(scenario, 'later') ? neededReceives(scenario) : 0;
  if (verdict?.reason === 'backstop') return receives + kept >= maxReceiveCount;
  return verdict?.reason === 'retention' && endedAtSeconds - sentAtSeconds + timeoutSeconds > retentionSeconds * 0.4;
}

/** The rules, read plainly, for a message whose every run counts. Nothing, if only a limit can end it. */
function expected(script, options) {
  const left = { throw: atLeastOne(options.attempts), flaky: atLeastOne(options.flaky.attempts) };
  for (let runs = 1; runs < 20; runs++) {
    const step = script[Math.min(runs, script.length) - 1];
    if (step === 'ok') return `succeeded after ${runs}`;
    if (step === 'discard') return `discarded after ${runs}`;
    if (step === 'reject' || --left[step] === 0) return `dead-lettered after ${runs}`;
  }
}

/** Each takes a scenario and what happened, and yields a sentence for every breach. */
export const GUARANTEES = {
  *order({ messages }, { simulation, runs, runsOf }) {
    const settledAt = (index) =>
      Math.min(
        ...ended(runsOf[index], 'ok', 'discard').map(({ endedAt }) => endedAt),
        simulation.messages[index].endedAtSeconds,
        ...simulation.deadLetters.filter(({ body }) => Number(body) === index).map(({ atSeconds }) => atSeconds),
      );
    for (const { index, startedAt, overtaken } of runs) {
      const before = messages.findLastIndex(({ group }, other) => other < index && group === messages[index].group);
      if (before >= 0 && settledAt(before) > startedAt) yield `#${index + 1} started before #${before + 1} was settled`;
      // SQS frees a group when its head expires, even in the middle of a run.
      if (overtaken && simulation.messages[index].fate !== 'expired')
        yield `#${index + 1} was still running when its group went on`;
    }
    // Delivery is at least once, but a replay must end where the first pass did, unless AWS lost track of it.
    if (simulation.log.some(({ message }) => /^could not (delete|write)/.test(message))) return;
    for (const [group, finishes] of Object.entries(byGroup(messages, ended(runs, 'ok')))) {
      const furthest = Math.max(...finishes.filter((index) => simulation.messages[index].fate === 'succeeded'));
      if (finishes.at(-1) < furthest && simulation.messages[finishes.at(-1)].fate !== 'expired')
        yield `#${finishes.at(-1) + 1} had the last word in group ${group}`;
    }
  },

  *alone(scenario, { simulation, runsOf }) {
    for (const [index, { fate, verdict }] of simulation.messages.entries()) {
      if (fate !== 'dead-lettered' || isInvalid(scenario, index)) continue;
      const harmless = ['ok', 'discard', ...(['backstop', 'retention'].includes(verdict?.reason) ? [] : ['later'])];
      if (count(runsOf[index], ...harmless) === runsOf[index].length) yield `#${index + 1} had no failure of its own`;
    }
  },

  *attempts(scenario, { simulation, runsOf, sentAt }) {
    const { options, messages, settings } = scenario;
    for (const [index, message] of simulation.messages.entries()) {
      const { fate, verdict } = message;
      const runs = runsOf[index];
      if (isInvalid(scenario, index) && runs.length > 0) yield `#${index + 1} ran with an invalid body`;
      if (isInvalid(scenario, index) || metLimit(scenario, message, sentAt[index])) continue;
      // A crash from outside, while it ran alone and next to one of its own, cannot be told from its own.
      const mistaken = settings.faults.crash && count(runs, 'crash') > 0 ? 1 : 0;
      const isSpent =
        count(runs, 'reject') > 0 ||
        count(runs, 'flaky') >= atLeastOne(options.flaky.attempts) ||
        count(runs, 'throw', 'crash', 'stall', 'hang', 'overstay') + mistaken >= atLeastOne(options.attempts);
      if (fate === 'dead-lettered' && !isSpent) yield `#${index + 1} had attempts left (${verdict?.reason})`;

      const [found, wanted] = [
        `${fate} after ${runs.length}`,
        isCalm(scenario) && hasRoom(scenario) && expected(messages[index].script, options),
      ];
      if (wanted && found !== wanted) yield `#${index + 1} ${found} runs, and should have ${wanted}`;
    }
  },

  *'nothing lost'(scenario, { simulation, runsOf }) {
    // However tight the limits, only something that the handler cannot control lets the queue take a message.
    const isInControl = hasRoom(scenario) || (isCalm(scenario) && !scenario.settings.faults.throttle);
    for (const [index, { fate, body, receives }] of simulation.messages.entries()) {
      const isAccountedFor =
        ended(runsOf[index], 'ok', 'discard').length > 0 || simulation.deadLetters.some((one) => one.body === body);
      const isWrong = ['expired', 'backstop'].includes(fate) ? isInControl : !isAccountedFor;
      if (isWrong) yield `#${index + 1} ended as ${fate} after ${receives} receives`;
    }
  },

  *progress(scenario, { simulation, runsOf }) {
    const { messages, options, settings } = scenario;
    const { aws, crash, duplicate, throttle } = settings.faults;
    const isTroubled = (group) => messages.some((one, index) => one.group === group && !isSound(scenario, index));
    // Without the ledger or its visibility a message that comes back cannot run, and the backstop is there for that.
    const canRun = !aws || aws.calls === 'SendMessage';
    const isRoomy = settings.maxReceiveCount > neededReceives(scenario) && settings.retentionSeconds === 1_209_600;
    for (const [index, { fate }] of simulation.messages.entries()) {
      const { group, script } = messages[index];
      if (canRun && isRoomy && !isTroubled(group) && fate !== 'succeeded')
        yield `#${index + 1}, of a healthy group, ended as ${fate}`;

      const isUnlimited = [options.attempts, options.flaky.attempts].includes('unlimited') || script.at(-1) === 'later';
      // Each neighbour, and each step of its own, can cost it a free run or two.
      const most =
        allowedRuns(options) + script.length + 2 * messages.length + 2 + (crash || duplicate || throttle ? 10 : 0);
      if (canRun && !isUnlimited && runsOf[index].length > most)
        yield `#${index + 1} ran ${runsOf[index].length} times`;
    }
  },

  *'not repeated'(scenario, { simulation, runsOf }) {
    if (!isOrderly(scenario)) return;
    for (const [index, runs] of runsOf.entries()) {
      const finished = ended(runs, 'ok', 'discard').length;
      // A run that ignores the abort at the deadline can still reach its end in the moments before the process does.
      const cutShort = simulation.log.filter(
        ({ messageId, message }) =>
          messageId === simulation.messages[index].id && message.includes('cut its run short'),
      );
      if (finished > 1 + cutShort.length) yield `#${index + 1} finished ${finished} times`;
    }
  },

  *'free when healthy'(scenario, { simulation }) {
    const { messages, options, settings } = scenario;
    const isHealthy = messages.every((_, index) => isSound(scenario, index));
    if (!isCalm(scenario) || !isHealthy || settings.faults.throttle || options.checkpoint) return;
    for (const call of Object.keys(simulation.awsCalls)) yield `a healthy workload called ${call}`;
  },
};
