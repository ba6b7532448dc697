// Guarantees 2 and 3: a message answers for its own failures, and for as many as its rule allows.
import {
  allowedRuns,
  ENDLESS,
  FOREVER,
  hasRoom,
  isCalm,
  isInvalid,
  isNearRetention,
  isOpenEnded,
  isSound,
  isUnlimited,
  LONGEST_RETENTION,
  mayBeSpared,
  mayHold,
  neededReceives,
  uses,
} from '../facts.js';
import { count, LIMITS, REACHED, secondsOf } from './shared.js';

/** These verdicts are no judgement of the message. */
const IMPOSED = ['skipped', 'group-closed'];

const atLeastOne = (attempts) => (attempts === 'unlimited' ? FOREVER : Math.max(attempts, 1));

/** Slow AWS calls excuse five timeouts of a message and no more, since every free run is bounded. */
function ranOutOfExcuses({ messages, settings }, runs, index) {
  const cutShort = runs.filter((run) => !run.ended || run.late).length;
  return Boolean(settings.faults.aws) && messages[index].share > 0.01 && cutShort > 5;
}

/** A limit of the queue was near when the handler gave up on this message. */
function metLimit(scenario, { fate, verdict, receives, endedAtSeconds }, sentAtSeconds) {
  const { maxReceiveCount, retentionSeconds } = scenario.settings;
  if (verdict.reason === 'retention') return isNearRetention(scenario.settings, endedAtSeconds - sentAtSeconds);
  const waitsOpenly = isOpenEnded(scenario) || uses(scenario, 'later') || mayHold(scenario) || mayBeSpared(scenario);
  // An open-ended wait that turns into a hold leaves that a tenth of the receives, or one for each half day. It
  // leaves whole receives, and one more for the operator's retry.
  const forHold = fate === 'held' ? Math.ceil(Math.max(maxReceiveCount / 10, retentionSeconds / 43_200)) + 1 : 0;
  return receives + (waitsOpenly ? neededReceives(scenario) + forHold : 0) >= maxReceiveCount;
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

/** How often the log says that a message was spared, and in how many stretches. Each gives its attempts back. */
function sparesOf({ log }, id) {
  const states = log.flatMap(({ event, messageId, state }) => (event === 'retry' && messageId === id ? state : []));
  const isSpared = (place) => states[place] === 'spared';
  const places = [...states.keys()].filter(isSpared);
  return { runs: places.length, stretches: places.filter((place) => !isSpared(place - 1)).length };
}

export const ATTEMPTS = {
  *alone(scenario, { simulation, runsOf }) {
    for (const [index, { verdict }] of simulation.messages.entries()) {
      if (!verdict || isInvalid(scenario, index) || IMPOSED.includes(verdict.reason)) continue;
      yield REACHED;
      const isOutOfTime = [...LIMITS, 'too-old'].includes(verdict.reason);
      // Timeouts that count end in `timed-out`, or under 'unlimited' at a limit.
      if ((isOutOfTime || verdict.reason === 'timed-out') && ranOutOfExcuses(scenario, runsOf[index], index)) continue;
      const harmless = ['ok', 'discard', ...(isOutOfTime ? [] : ['later'])];
      if (count(runsOf[index], ...harmless) === runsOf[index].length) yield `#${index + 1} had no failure of its own`;
    }
  },

  *'a healthy group goes on'(scenario, { simulation, runs }) {
    const { messages, settings, outage } = scenario;
    const isRoomy =
      settings.maxReceiveCount > neededReceives(scenario) && settings.retentionSeconds === LONGEST_RETENTION;
    if (!isRoomy || outage || !canRun(scenario)) return;
    const troubled = new Set(messages.flatMap(({ group }, index) => (isSound(scenario, index) ? [] : group)));
    // A batch function's `RetryLater` makes a healthy message wait too, and an operator may skip whatever waits.
    for (const { index, group, wasToldToWait } of runs)
      if (wasToldToWait && simulation.messages[index].verdict?.reason === 'skipped') troubled.add(group);
    for (const [index, { fate }] of simulation.messages.entries()) {
      if (troubled.has(messages[index].group)) continue;
      if (troubled.size > 0) yield REACHED;
      if (fate !== 'succeeded') yield `#${index + 1}, of a healthy group, ended as ${fate}`;
    }
  },

  *'an invalid body never runs'(scenario, { simulation, runsOf }) {
    for (const [index, message] of simulation.messages.entries()) {
      if (!isInvalid(scenario, index)) continue;
      yield REACHED;
      if (runsOf[index].some(({ body }) => body === message.body)) yield `#${index + 1} ran with an invalid body`;
    }
  },

  *'no attempt too few'(scenario, { simulation, runsOf }) {
    const { messages, options, settings } = scenario;
    for (const [index, message] of simulation.messages.entries()) {
      const { verdict } = message;
      if (!verdict || isInvalid(scenario, index) || [...IMPOSED, 'too-old'].includes(verdict.reason)) continue;
      if (LIMITS.includes(verdict.reason) && metLimit(scenario, message, messages[index].atSeconds)) continue;
      yield REACHED;
      const runs = runsOf[index];
      // A crash from outside, while it ran isolated and next to one of its own, cannot be told from its own.
      const mistaken = (settings.faults.crash || settings.faults.aws?.crash) && count(runs, 'crash') > 0 ? 1 : 0;
      const isSpent =
        (count(runs, 'ok', 'later', 'flaky') > 0 && ranOutOfExcuses(scenario, runs, index)) ||
        count(runs, 'reject', 'gap') > 0 ||
        count(runs, 'flaky') >= atLeastOne(options.flaky.attempts) ||
        count(runs, 'throw', 'down', 'refused', 'crash', ...ENDLESS) + mistaken >= atLeastOne(options.attempts);
      if (!isSpent) yield `#${index + 1} had attempts left (${verdict.reason})`;
    }
  },

  *'exactly its attempts'(scenario, { simulation, runsOf }) {
    const { options, messages, commands } = scenario;
    if (!isCalm(scenario) || !hasRoom(scenario) || mayBeSpared(scenario) || scenario.outage || commands) return;
    for (const [index, { fate, verdict }] of simulation.messages.entries()) {
      const isCutShort = [...LIMITS, 'too-old', 'group-closed'].includes(verdict?.reason);
      if (fate === 'waiting' || isCutShort || isInvalid(scenario, index)) continue;
      const [found, wanted] = [`${fate} after ${runsOf[index].length}`, expected(messages[index].script, options)];
      if (wanted && runsOf[index].length > 1) yield REACHED;
      if (wanted && found !== wanted) yield `#${index + 1} ${found} runs, and should have ${wanted}`;
    }
  },

  *'one attempt is one run'(scenario, { runsOf }) {
    const { options, commands } = scenario;
    if (!(options.attempts <= 1 && options.flaky.attempts <= 1) || !isCalm(scenario) || commands) return;
    for (const [index, own] of runsOf.entries()) {
      if (count(own, 'throw', 'flaky', 'down', 'refused') > 0) yield REACHED;
      if (own.length - count(own, 'later') > 1) yield `#${index + 1} ran again, though it has one attempt`;
    }
  },

  *'free runs are bounded'(scenario, { simulation, runsOf }) {
    const { messages, options, settings, outage, commands = [] } = scenario;
    if (outage || isUnlimited(options) || !canRun(scenario)) return;
    const { crash, duplicate, throttle } = settings.faults;
    for (const [index, { id }] of simulation.messages.entries()) {
      const { script } = messages[index];
      if (script.at(-1) === 'later') continue;
      // Each step of its own and each neighbour can cost it a free run or two, and so can each mishap.
      const free = script.length + 2 * messages.length + 2 + (crash || duplicate || throttle ? 10 : 0);
      const spares = sparesOf(simulation, id);
      const most = allowedRuns(options) * (1 + commands.length + spares.stretches) + spares.runs + free;
      if (runsOf[index].length > allowedRuns(options)) yield REACHED;
      if (runsOf[index].length > most) yield `#${index + 1} ran ${runsOf[index].length} times`;
    }
  },

  *maxAgeSeconds(scenario, { simulation, runsOf }) {
    const { messages, options, commands } = scenario;
    for (const [index, { verdict }] of simulation.messages.entries()) {
      const oldAt = messages[index].atSeconds + (options.maxAgeSeconds ?? FOREVER);
      if (verdict?.reason === 'too-old') yield secondsOf(verdict) >= oldAt ? REACHED : `#${index + 1} was not too old`;
      const lateRuns = runsOf[index].filter(({ startedAt }) => startedAt >= oldAt).length;
      if (isCalm(scenario) && !commands && lateRuns > 1) yield `#${index + 1} ran ${lateRuns} times when too old`;
    }
  },
};

/** Without the ledger or its visibility a message that comes back cannot run, and the backstop is there for that. */
function canRun({ settings: { faults }, wrapperFailsSeconds, neglect }) {
  return !(faults.aws && !faults.aws.nth && faults.aws.calls !== 'SendMessage') && !wrapperFailsSeconds && !neglect;
}
