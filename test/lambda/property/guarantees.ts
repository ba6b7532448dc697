import { START } from '../../../lib/testing/virtual-clock.js';
import { mendedBody } from './act-out.js';
import {
  allowedRuns,
  ENDLESS,
  FOREVER,
  hasRoom,
  isCalm,
  isHealthy,
  isInvalid,
  isOpenEnded,
  isOrderly,
  isSound,
  isUnlimited,
  LONGEST_RETENTION,
  mayBeSpared,
  mayHold,
  neededReceives,
  uses,
} from './facts.js';

const HOUR = 3_600;
const LIMITS = ['backstop', 'retention'];
const EXHAUSTED = ['attempts-exhausted', 'timed-out', 'crashed'];

const atLeastOne = (attempts) => (attempts === 'unlimited' ? FOREVER : Math.max(attempts, 1));
const secondsOf = ({ at }) => (Date.parse(at) - START) / 1000;
const count = (runs, ...steps) => runs.filter(({ step }) => steps.includes(step)).length;
const ended = (runs, ...steps) => runs.filter((run) => run.ended && steps.includes(run.step));

/** Slow AWS calls excuse five timeouts of a message and no more, since every free run is bounded. */
function ranOutOfExcuses({ messages, settings }, runs, index) {
  const cutShort = runs.filter((run) => !run.ended || run.late).length;
  return Boolean(settings.faults.aws) && messages[index].share > 0.01 && cutShort > 5;
}

/** A limit of the queue was near when the handler gave up on this message. */
function metLimit(scenario, { fate, verdict, receives, endedAtSeconds }, sentAtSeconds) {
  const { maxReceiveCount, retentionSeconds, timeoutSeconds } = scenario.settings;
  const waitsOpenly = isOpenEnded(scenario) || uses(scenario, 'later') || mayHold(scenario) || mayBeSpared(scenario);
  // In strict order, an open-ended wait turns into a hold early, to leave receives for that.
  const isEarlyHold = scenario.options.whenExhausted === 'hold' && waitsOpenly && fate === 'held';
  if (isEarlyHold && verdict.reason === 'backstop') return receives + neededReceives(scenario) + 360 >= maxReceiveCount;
  if (verdict?.reason === 'backstop') return receives + (waitsOpenly ? neededReceives(scenario) : 0) >= maxReceiveCount;
  return verdict?.reason === 'retention' && endedAtSeconds - sentAtSeconds + timeoutSeconds > retentionSeconds * 0.4;
}

/** The rules, read plainly, for a message whose every run counts. Nothing, if only a limit can end it. */
function expected(script, { attempts, flaky, whenExhausted }) {
  const left = { throw: atLeastOne(attempts), flaky: atLeastOne(flaky.attempts) };
  const fates = { ok: 'succeeded', discard: 'discarded', reject: 'dead-lettered', gap: 'held' };
  for (let runs = 1; runs < 20; runs++) {
    const step = script[Math.min(runs, script.length) - 1];
    if (step in fates) return `${fates[step]} after ${runs}`;
    if (--left[step] === 0) return `${whenExhausted ? 'held' : 'dead-lettered'} after ${runs}`;
  }
}

/** The operator's steps that can have seen this message in their listing, judged by when it was in trouble. */
function stepsThatSaw(index, { simulation, runsOf, sentAt, steps }, scenario) {
  const { groupId, endedAtSeconds } = simulation.messages[index];
  const troubledFrom = isInvalid(scenario, index) ? sentAt[index] : runsOf[index][0]?.startedAt;
  return steps.filter(
    (step) =>
      (step.groupId ?? groupId) === groupId && troubledFrom <= step.atSeconds && step.atSeconds <= endedAtSeconds,
  );
}

/** The run of a message by whose end one of its failures in the outage is surely on record. */
function firstKnown({ outage, settings }, runs) {
  // A first crash or timeout may be a neighbour's doing. The second is known to be its own before any third run.
  if (['crash', 'stall'].includes(outage.step)) return runs[2] ?? runs[1];
  // An injected crash can come between a throw and its record, but only once.
  return ended(runs, outage.step)[settings.faults.crash ? 1 : 0];
}

/** When the third message was known to fail in the outage, in a second group and within half an hour of the first. */
function recognisedAt(scenario, runsOf) {
  const firsts = runsOf
    .flatMap((own) => (own[0]?.down && firstKnown(scenario, own)) || [])
    .sort((a, b) => a.startedAt - b.startedAt);
  const third = firsts.find(
    (run, place) => place >= 2 && firsts.slice(0, place).some(({ group }) => group !== run.group),
  );
  return third && third.startedAt - firsts[0].startedAt < HOUR / 2 ? third.startedAt : FOREVER;
}

/**
 * A redelivery does not tell when it was received. So after a throttle that took nearly all of the visibility timeout,
 * only SQS's refusal tells the handler that its extension came too late. docs/localstack.md has this limit.
 */
function mayHaveExtendedLate({ faults, timeoutSeconds, visibilityTimeoutSeconds: visibility }, simulation) {
  if (!faults.throttle) return false;
  const extendsWithin = faults.aws ? timeoutSeconds : 1.1;
  const delays = [...simulation.timeline.matchAll(/a throttle held a batch for ([\d.]+) s/g)].map(([, text]) =>
    Number(text),
  );
  return delays.some((seconds) => seconds < visibility && seconds + extendsWithin > visibility);
}

/** Each takes a scenario and what happened, and yields a sentence for every breach. */
export const GUARANTEES = {
  *order({ messages, settings }, { simulation, runs, runsOf, lettersOf }) {
    if (settings.oldHandlesWork && mayHaveExtendedLate(settings, simulation)) return;
    const settledAt = (index) =>
      Math.min(
        ...ended(runsOf[index], 'ok', 'discard').map(({ endedAt }) => endedAt),
        ...lettersOf[index].map(({ atSeconds }) => atSeconds),
        simulation.messages[index].fate === 'expired' ? simulation.messages[index].endedAtSeconds : FOREVER,
      );
    for (const { index, group, startedAt, overtakenBy } of runs) {
      const before = messages.findLastIndex((message, other) => other < index && message.group === group);
      if (before >= 0 && settledAt(before) > startedAt) yield `#${index + 1} started before #${before + 1} was settled`;
      // SQS frees a group when its messages expire, even while an invocation has them.
      if (overtakenBy && ![index, overtakenBy.index].some((one) => simulation.messages[one].fate === 'expired'))
        yield `#${index + 1} was still running when its group went on`;
    }
    // Delivery is at least once, but a replay must end where the first pass did, unless AWS lost track of it.
    if (simulation.log.some(({ task }) => task === 'delete' || task === 'write-ledger')) return;
    for (const group of new Set(messages.map((message) => message.group))) {
      const finishes = ended(runs, 'ok').flatMap((run) => (run.group === group ? run.index : []));
      const furthest = Math.max(...finishes.filter((index) => simulation.messages[index].fate === 'succeeded'));
      if (finishes.at(-1) < furthest && simulation.messages[finishes.at(-1)].fate !== 'expired')
        yield `#${finishes.at(-1) + 1} had the last word in group ${group}`;
    }
  },

  *alone(scenario, { simulation, runsOf }) {
    for (const [index, { fate, verdict }] of simulation.messages.entries()) {
      if (!['dead-lettered', 'held'].includes(fate) || isInvalid(scenario, index) || verdict.reason === 'skipped')
        continue;
      // Timeouts that count end in `timed-out`, or under 'unlimited' at a limit of the queue.
      const mayBeTimeouts = ['timed-out', ...LIMITS].includes(verdict.reason);
      if (mayBeTimeouts && ranOutOfExcuses(scenario, runsOf[index], index)) continue;
      const harmless = ['ok', 'discard', ...(LIMITS.includes(verdict.reason) ? [] : ['later'])];
      if (count(runsOf[index], ...harmless) === runsOf[index].length) yield `#${index + 1} had no failure of its own`;
    }
  },

  *attempts(scenario, { simulation, runsOf, sentAt }) {
    const { options, messages, settings, outage, commands } = scenario;
    const isExact = isCalm(scenario) && hasRoom(scenario) && !mayBeSpared(scenario) && !outage && !commands;
    for (const [index, message] of simulation.messages.entries()) {
      const { fate, verdict } = message;
      const runs = runsOf[index];
      if (isInvalid(scenario, index) && runs.some(({ body }) => body === message.body))
        yield `#${index + 1} ran with an invalid body`;
      if (isInvalid(scenario, index) || metLimit(scenario, message, sentAt[index]) || verdict?.reason === 'skipped')
        continue;
      // A crash from outside, while it ran isolated and next to one of its own, cannot be told from its own.
      const mistaken = (settings.faults.crash || settings.faults.aws?.crash) && count(runs, 'crash') > 0 ? 1 : 0;
      const isSpent =
        (count(runs, 'ok', 'later', 'flaky') > 0 && ranOutOfExcuses(scenario, runs, index)) ||
        count(runs, 'reject', 'gap') > 0 ||
        count(runs, 'flaky') >= atLeastOne(options.flaky.attempts) ||
        count(runs, 'throw', 'refused', 'crash', ...ENDLESS) + mistaken >= atLeastOne(options.attempts);
      if (verdict && !isSpent) yield `#${index + 1} had attempts left (${verdict.reason})`;

      const found = `${fate} after ${runs.length}`;
      const wanted = isExact && fate !== 'waiting' && expected(messages[index].script, options);
      if (wanted && found !== wanted) yield `#${index + 1} ${found} runs, and should have ${wanted}`;
    }
  },

  *'nothing lost'(scenario, { simulation, runsOf, lettersOf }) {
    // However tight the limits, only something that the handler cannot control lets the queue take a message.
    const isInControl = hasRoom(scenario) || (isCalm(scenario) && !scenario.settings.faults.throttle);
    const heldGroups = simulation.messages.flatMap(({ fate, groupId }) => (fate === 'held' ? groupId : []));
    for (const [index, { fate, groupId, receives }] of simulation.messages.entries()) {
      const isAccountedFor = ended(runsOf[index], 'ok', 'discard').length + lettersOf[index].length > 0;
      const isKept = ['held', 'waiting'].includes(fate)
        ? heldGroups.includes(groupId)
        : isAccountedFor && fate !== 'lost';
      const isWrong = ['expired', 'backstop'].includes(fate) ? isInControl : !isKept;
      if (isWrong) yield `#${index + 1} ended as ${fate} after ${receives} receives`;
    }
  },

  *durable({ options, settings }, { simulation, runsOf }) {
    // With `checkpoint`, returning means durable. Without the ledger, a return cannot be told from a crash.
    if (options.checkpoint || settings.faults.aws || settings.faults.crash) return;
    for (const [index, { fate }] of simulation.messages.entries()) {
      const isKept = ended(runsOf[index], 'ok').some(({ undone }) => !undone);
      if (fate === 'succeeded' && !isKept) yield `#${index + 1} was acknowledged although its wrapper failed`;
    }
  },

  *progress(scenario, { simulation, runsOf }) {
    const { messages, options, settings, outage, commands = [] } = scenario;
    const { aws, crash, duplicate, throttle } = settings.faults;
    // Without the ledger or its visibility a message that comes back cannot run, and the backstop is there for that.
    if ((aws && !aws.nth && aws.calls !== 'SendMessage') || scenario.wrapperFailsSeconds || outage) return;
    const hadOutage = simulation.log.some(({ event }) => event === 'outage');
    const isRoomy =
      settings.maxReceiveCount > neededReceives(scenario) && settings.retentionSeconds === LONGEST_RETENTION;
    for (const [index, { fate }] of simulation.messages.entries()) {
      const { group, script } = messages[index];
      const isTroubled = messages.some((one, other) => one.group === group && !isSound(scenario, other));
      if (isRoomy && !isTroubled && fate !== 'succeeded') yield `#${index + 1}, of a healthy group, ended as ${fate}`;

      // Each step of its own and each neighbour can cost it a free run or two, and each command restores its attempts.
      const free = script.length + 2 * messages.length + 2 + (crash || duplicate || throttle ? 10 : 0);
      // A supposed outage gives up on a message an hour, and a spared message runs up to about 50 times in the first.
      const spared = mayBeSpared(scenario) ? 50 + 20 * messages.length : 0;
      const most = allowedRuns(options) * (1 + commands.length) + free + spared;
      // In strict order it gives up on none, so then only the queue's limits bound the runs.
      const isSparedToTheEnd = options.whenExhausted === 'hold' && spared > 0 && hadOutage;
      const isBounded = !isUnlimited(options) && script.at(-1) !== 'later' && !isSparedToTheEnd;
      if (isBounded && runsOf[index].length > most) yield `#${index + 1} ran ${runsOf[index].length} times`;
    }
  },

  *'not repeated'(scenario, { runsOf }) {
    if (!isOrderly(scenario)) return;
    for (const [index, runs] of runsOf.entries()) {
      // A run that ignores the abort at the deadline can still reach its end in the moments before the process does.
      const finished = ended(runs, 'ok', 'discard');
      if (finished.filter(({ late }) => !late).length > 1) yield `#${index + 1} finished ${finished.length} times`;
    }
  },

  *'free when healthy'(scenario, { simulation }) {
    const { options, settings, outage } = scenario;
    if (!isCalm(scenario) || !isHealthy(scenario) || outage || settings.faults.throttle || options.checkpoint) return;
    for (const call of Object.keys(simulation.awsCalls)) yield `a healthy workload called ${call}`;
  },

  *outages(scenario, { simulation, runsOf }) {
    const { options, outage, commands, settings } = scenario;
    if (options.attempts <= 1 && options.flaky.attempts <= 1 && isCalm(scenario) && !commands) {
      for (const [index, own] of runsOf.entries()) {
        if (own.length - count(own, 'later') > 1) yield `#${index + 1} ran again, though it has one attempt`;
      }
    }
    const isProtected = outage && options.outage !== 'off' && !(options.attempts <= 1) && !commands;
    if (!isProtected || !isHealthy(scenario) || !hasRoom(scenario) || settings.faults.aws) return;

    const isPlain = options.outage === 'healthCheck' || outage.step === 'refused';
    const from = isPlain ? 0 : recognisedAt(scenario, runsOf) + 2 * settings.timeoutSeconds;
    // The check is asked after a last attempt, so it misses an outage that is over by the first of those.
    const wasSeen = simulation.log.some(({ event }) => event === 'outage');
    const until = options.outage === 'healthCheck' && !wasSeen ? outage.from + outage.seconds : FOREVER;
    const victims = simulation.messages.flatMap(({ verdict }, index) => {
      const isBlamed = EXHAUSTED.includes(verdict?.reason) && secondsOf(verdict) < until;
      return isBlamed && runsOf[index].at(-1).startedAt > from ? `#${index + 1}` : [];
    });
    const allowed = options.outage === 'healthCheck' ? 0 : Math.floor(outage.seconds / HOUR);
    if (victims.length > allowed) yield `${victims} paid for an outage that had been recognised`;
  },

  *holds(scenario, happened) {
    const { simulation, runsOf, lettersOf, steps } = happened;
    for (const [index, { fate, verdict, body }] of simulation.messages.entries()) {
      const isStrict = scenario.options.whenExhausted === 'hold';
      if (isStrict && fate === 'dead-lettered' && [...EXHAUSTED, 'invalid-body'].includes(verdict.reason)) {
        yield `#${index + 1} was dead-lettered as ${verdict.reason}, and not held`;
      }
      if (isOrderly(scenario) && fate !== 'backstop' && lettersOf[index].length > 1)
        yield `#${index + 1} was dead-lettered twice`;

      const seen = stepsThatSaw(index, happened, scenario);
      if (verdict?.reason === 'skipped' && !seen.some(({ action }) => action === 'skip'))
        yield `#${index + 1} was hit by the skip of another`;
      const bodies = [body, ...seen.map((step) => mendedBody(steps.indexOf(step)))];
      if (runsOf[index].some((run) => !bodies.includes(run.body))) yield `#${index + 1} ran with the body of another`;

      const retries = seen.filter(({ action }) => action === 'retry').length;
      if (isCalm(scenario) && count(runsOf[index], 'gap') > 1 + retries) yield `#${index + 1} ran while it was held`;
    }
  },
};

export const breachesOf = (scenario, happened) =>
  Object.entries(GUARANTEES).flatMap(([name, check]) =>
    [...check(scenario, happened)].map((breach) => `Broken, ${name}: ${breach}`),
  );
