// Guarantee 7, one check for each promise in the table of docs/outages.md, and for the price of it.
import { MINUTE } from '../../../support/outages.js';
import { hasRoom, isCalm, isSound } from '../facts.js';
import { downtimeAt } from '../faults.js';
import { evidenceOf } from './evidence.js';
import { EXHAUSTED, REACHED, secondsOf } from './shared.js';

const SPARABLE = ['throw', 'down', 'refused', 'stall', 'crash'];

/** The failed runs that would have been a message's last but for an outage, and which of them were. */
function lastAttempts(scenario, happened) {
  const { options, commands, settings } = scenario;
  const isCovered = options.outage !== 'off' && options.attempts > 1 && hasRoom(scenario);
  if (!isCovered || commands || settings.faults.aws || scenario.wrapperFailsSeconds) return [];
  const evidence = evidenceOf(scenario, happened);
  return happened.runsOf.flatMap((own, index) => {
    const { verdict } = happened.simulation.messages[index];
    const failed = own.filter(({ step }) => SPARABLE.includes(step));
    return failed.slice(options.attempts - 1).map((run) => {
      const isFinal = run === own.at(-1) && EXHAUSTED.includes(verdict?.reason);
      const at = isFinal ? secondsOf(verdict) : evidence.decidedAt(run);
      const inPatiences = (seconds) => (at - seconds) / evidence.patience;
      return {
        ...run,
        isFinal,
        at,
        mostFail: evidence.mostFail(run),
        isSilent: evidence.isSilent(run),
        // A timeout or a crash is no error of the dependency's, so only a run that ended can name an outage.
        isNamed: run.step === 'refused' && run.ended && !run.late,
        sinceSend: inPatiences(scenario.messages[index].atSeconds),
        sinceFirstFailure: inPatiences(own[0].startedAt),
        troubledSince: evidence.troubledSince(run.startedAt),
        sinceTrouble: inPatiences(evidence.troubledSince(run.startedAt)),
      };
    });
  });
}

const cache = new WeakMap();
function candidates(scenario, happened, isCovered) {
  if (!cache.has(happened)) cache.set(happened, lastAttempts(scenario, happened));
  return cache.get(happened).filter((run) => isCovered(run, scenario));
}

/** A check that no run which `isCovered` costs its message. */
const spares = (isCovered) =>
  function* (scenario, happened) {
    for (const { isFinal, index, at } of candidates(scenario, happened, isCovered)) {
      yield isFinal ? `#${index + 1} was not spared at ${at} s` : REACHED;
    }
  };

const isUnchecked = ({ options }) => options.outage === undefined;
const byCount = (run, scenario) => isUnchecked(scenario) && run.mostFail;
/** After eight patiences in which most messages fail, one that is given up may be of any age. */
const byError = (run, scenario) => isUnchecked(scenario) && run.isNamed && run.sinceTrouble < 8;

/** The check said "down", whenever it was asked between the run's start and the decision. */
function byCheck({ down, startedAt, at }, { options, outage }) {
  return options.outage === 'healthCheck' && down && downtimeAt(outage, startedAt) === downtimeAt(outage, at);
}

/** The longest that a message can take to spend five attempts with the default waits, and the longest spared wait. */
const ATTEMPTS_SECONDS = 1.15 * (3 + 9 + 27 + 81) + 10;
const SPARED_SECONDS = 1.15 * 15 * MINUTE;
/** The heads of other groups may be given up this long after the chosen group's. */
const TURN_SECONDS = 20 * MINUTE;

/** The poisons of a scenario in which nothing else delays anything, or none. */
function poisonsOf(scenario, { simulation, runsOf }) {
  const { messages, options, outage, commands } = scenario;
  const isPlain = !outage && !commands && !options.whenExhausted && options.waitSeconds === 'exponential';
  const isPoison = ({ script }) => script.length === 1 && ['throw', 'refused'].includes(script[0]);
  const isSimple = messages.every((message, index) => isPoison(message) || isSound(scenario, index));
  if (!isPlain || !isSimple || !(options.attempts <= 5) || !isCalm(scenario) || !hasRoom(scenario)) return [];
  if (scenario.settings.faults.throttle) return [];
  return messages.flatMap((message, index) => {
    const { endedAtSeconds: leftAt } = simulation.messages[index];
    return isPoison(message) && runsOf[index].length > 0 ? { ...message, index, runs: runsOf[index], leftAt } : [];
  });
}

export const OUTAGES = {
  'most fail: spared for a patience': spares((run, scenario) => byCount(run, scenario) && run.sinceTrouble < 1),
  'most fail: spared despite successes': spares(
    (run, scenario) => byCount(run, scenario) && run.sinceTrouble < 1 && !run.isSilent && !run.isNamed,
  ),
  'most fail with a named error: spared for eight': spares(
    (run, scenario) => byCount(run, scenario) && byError(run, scenario) && run.sinceTrouble >= 1,
  ),

  *'most fail: one is given up in each patience'(scenario, happened) {
    const victims = candidates(scenario, happened, (run) => byCount(run, scenario) && run.isFinal);
    for (const { index, at, troubledSince, sinceTrouble, isNamed } of victims) {
      const soFar = victims.filter((other) => other.at <= at && other.troubledSince === troubledSince).length;
      const allowed = Math.floor(sinceTrouble) - (isNamed ? 7 : 0);
      yield soFar <= allowed ? REACHED : `#${index + 1} was victim ${soFar} after ${sinceTrouble} patiences`;
    }
  },

  'named error: spared for a patience after the send': spares(
    (run, scenario) => byError(run, scenario) && run.sinceSend < 1 && !run.mostFail,
  ),
  'named error, no success: spared for a patience after the first failure': spares(
    (run, scenario) => byError(run, scenario) && run.isSilent && run.sinceFirstFailure < 1 && run.sinceSend >= 1,
  ),
  'health check: spared for a patience': spares((run, scenario) => byCheck(run, scenario) && run.sinceFirstFailure < 1),
  'health check, no success or most fail: spared without end': spares(
    (run, scenario) => byCheck(run, scenario) && run.sinceFirstFailure >= 1 && (run.isSilent || run.mostFail),
  ),
  'strict order: spared without end': spares(
    (run, scenario) =>
      scenario.options.whenExhausted === 'hold' &&
      isUnchecked(scenario) &&
      run.sinceTrouble >= 1 &&
      (run.mostFail || (run.isNamed && run.isSilent)),
  ),

  *'poisons that pass for an outage go, one in each patience'(scenario, happened) {
    const poisons = isUnchecked(scenario) ? poisonsOf(scenario, happened) : [];
    const patience = scenario.options.patienceSeconds ?? 60 * MINUTE;
    const patiences = poisons.some(({ script }) => script[0] === 'refused') ? 8 : 1;
    // They spend their attempts, are spared, and when given up spend the attempts that sparing gave back.
    const longest = patiences * patience + TURN_SECONDS + SPARED_SECONDS + 2 * ATTEMPTS_SECONDS;
    for (const { index, runs, leftAt } of poisons) {
      if (runs.length > scenario.options.attempts) yield REACHED;
      const before = poisons.flatMap((other) => (other.leftAt < leftAt ? other.leftAt : []));
      const stalled = leftAt - Math.max(runs[0].startedAt, ...before);
      if (stalled > longest) yield `no poison left for ${stalled} s, until #${index + 1}`;
    }
  },

  *'a false alarm on a busy queue costs one patience'(scenario, happened) {
    const poisons = poisonsOf(scenario, happened);
    if (new Set(poisons.map(({ group }) => group)).size > 1) return;
    const { outage, patienceSeconds = 60 * MINUTE } = scenario.options;
    // An environment that sees only successes tells nobody. So of a few a minute, only a single one is sure to know.
    const seesAll = scenario.settings.maxConcurrency === 1 && !scenario.settings.faults.coldStart;
    const successes = happened.runs.filter(({ step }) => step === 'ok').map(({ startedAt }) => startedAt);
    for (const { index, atSeconds, runs, leftAt } of poisons) {
      const failedAt = runs[0].startedAt;
      // The hours of several messages whose errors name an outage do not add up, since each counts from its send.
      const sparedUntil = (outage === 'brokenCheck' || !seesAll ? failedAt : atSeconds) + patienceSeconds;
      // A spared message waits a minute, or a twentieth of the time so far.
      const wait = 1.15 * Math.max(patienceSeconds / 20, 81);
      const dueAt = Math.max(sparedUntil + wait, failedAt) + ATTEMPTS_SECONDS;
      const times = [failedAt, ...successes.filter((at) => at > failedAt && at < dueAt), dueAt];
      const isBusy = times.every((at, place) => (times[place + 1] ?? at) - at < 2 * MINUTE);
      if (isBusy) yield leftAt <= dueAt ? REACHED : `#${index + 1} stayed until ${leftAt} s, and not ${dueAt} s`;
    }
  },
};
