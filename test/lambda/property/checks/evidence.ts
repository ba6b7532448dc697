// What the handler must have known of an outage, worked out from the runs alone. It errs one way only: a failure is
// taken as known when it surely is, and a success as soon as it starts. So a handler may spare more, but never less.
import { HOUR } from '../../../support/outages.js';
import { FOREVER } from '../facts.js';
import { EXHAUSTED, secondsOf } from './shared.js';

const isSuccess = ({ step }) => step === 'ok' || step === 'discard';

/** The first failures of the messages that met the outage on their first run, and when each is surely on record. */
function firstFailures({ outage, settings }, runsOf) {
  // A first failure is recorded at the second. A first crash or timeout may be a neighbour's doing, and the end of a
  // crash is seen only at the next receive. An injected crash can come between a failure and its record, but only once.
  const needed = (['crash', 'stall'].includes(outage?.step) ? 4 : 2) + (settings.faults.crash ? 1 : 0);
  return runsOf
    .filter((own) => own.length >= needed && own.slice(0, needed).every(({ down }) => down))
    .map((own) => ({ ...own[0], knownAt: own[needed - 1].startedAt + settings.timeoutSeconds }))
    .sort((a, b) => b.startedAt - a.startedAt);
}

/** The manual's rule: some number of the latest failures, of two groups, outnumber the successes since by three. */
function outnumber(latestFirst, successes) {
  return latestFirst.some((oldest, place) => {
    const since = successes.filter(({ startedAt }) => startedAt >= oldest.startedAt).length;
    return place + 1 - since >= 3 && latestFirst.slice(0, place).some(({ group }) => group !== oldest.group);
  });
}

export function evidenceOf(scenario, { simulation, runs, runsOf }) {
  const patience = scenario.options.patienceSeconds ?? HOUR;
  const successes = runs.filter(isSuccess);
  const failures = firstFailures(scenario, runsOf);

  /** Each message that failed, from its first run until it left. */
  const troubles = runsOf
    .flatMap((own, index) => {
      const until = simulation.messages[index].endedAtSeconds;
      return own.length > 1 || own.some((run) => !isSuccess(run)) ? { from: own[0].startedAt, until } : [];
    })
    .sort((a, b) => b.from - a.from);

  /** Since when some message or other has been in trouble, with no pause as long as a wait. No outage began earlier. */
  function troubledSince(now) {
    let since = now;
    for (const { from, until } of troubles) if (from < since && until >= since - 60) since = from;
    return since;
  }

  /** A message was given up and a follower succeeded. The count starts afresh then, and distrusts that error. */
  const acquittals = simulation.messages.flatMap(({ verdict }, index) => {
    const last = runsOf[index].at(-1);
    if (!EXHAUSTED.includes(verdict?.reason) || secondsOf(verdict) < troubledSince(last.startedAt) + patience)
      return [];
    const follower = successes.find((run) => run.group === last.group && run.index > index);
    return follower ? { at: follower.startedAt, step: last.step } : [];
  });

  /** When the handler has decided on this run: at its end, or after a crash at the next receive. */
  function decidedAt(run) {
    const own = runsOf[run.index];
    const next = own[own.indexOf(run) + 1]?.startedAt ?? simulation.messages[run.index].endedAtSeconds;
    return run.ended ? Math.min(run.endedAt + scenario.settings.timeoutSeconds, next) : next;
  }

  /** The runs in the outage at whose end most messages were failing. */
  const amidMostFailing = new Set();
  let forgottenBefore = Number.NEGATIVE_INFINITY;
  for (const run of runs.filter(({ down, together }) => down && !together)) {
    const [now, end] = [run.startedAt, decidedAt(run)];
    const past = acquittals.filter(({ at }) => at <= end);
    const since = Math.max(forgottenBefore, ...past.map(({ at }) => at + scenario.settings.timeoutSeconds));
    const isDistrusted = past.some(({ at, step }) => step === run.step && now < at + patience + HOUR);
    const known = failures.filter(({ knownAt, startedAt }) => knownAt <= now && startedAt >= since);
    const succeeded = successes.filter(({ startedAt }) => startedAt <= end);
    if (!isDistrusted && outnumber(known, succeeded)) amidMostFailing.add(run);
    // While no outage is on, failures are forgotten after an hour.
    else forgottenBefore = now - HOUR / 2;
  }

  return {
    patience,
    troubledSince,
    decidedAt,
    mostFail: (run) => amidMostFailing.has(run),
    /** Nothing has succeeded since its message first ran. */
    isSilent: (run) =>
      !successes.some(
        ({ startedAt, endedAt = FOREVER }) => endedAt >= runsOf[run.index][0].startedAt && startedAt <= decidedAt(run),
      ),
  };
}
