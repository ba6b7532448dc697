import { deadLetterOn, discardOn, fifoBatchHandler, fifoHandler, holdOn, retryOn } from 'sqs-unjam';
import { elapsedSeconds, simulate, sleep } from 'sqs-unjam/testing';
import { actor, Flaky, Gap, Hopeless, Obsolete } from './actor.js';
import { areHoldsOffAt, FOREVER, hasHoldRule } from './facts.js';
import { toFaults } from './faults.js';

const HOOKS = {
  throw: () => Promise.reject(new Error('the hook failed')),
  hang: () => sleep(FOREVER),
};

/** A message's body is its index. A mended one is negative, and tells which command gave it. */
export const mendedBody = (commandIndex) => String(-1 - commandIndex);

function toOutageOption({ outage, patienceSeconds }, isDown) {
  const healthCheck = {
    healthCheck: ({ message }) => !isDown(Number(message.groupId.slice(1))),
    blindCheck: () => true,
    brokenCheck: () => Promise.reject(new Error('the check has a bug')),
  }[outage];
  return outage !== 'off' && { healthCheck, patienceSeconds };
}

function toHandler(scenario, { single, batch, isDown }, log, withHolds = true) {
  const { messages, options, settings } = scenario;
  const hook = HOOKS[options.hook];
  const validate = (value) => (messages[value]?.invalid ? { issues: [{ message: 'no' }] } : { value });
  const note = (entry) => log.push({ ...entry, atSeconds: elapsedSeconds() });
  const holdRules = withHolds && hasHoldRule(scenario) ? [holdOn(Gap)] : [];
  const given = {
    schema: options.schema ? { '~standard': { version: 1, vendor: 'test', validate } } : undefined,
    attempts: options.attempts,
    waitSeconds: options.waitSeconds,
    whenExhausted: withHolds ? options.whenExhausted : undefined,
    outage: toOutageOption(options, isDown),
    maxAgeSeconds: options.maxAgeSeconds,
    rules: [retryOn(Flaky, options.flaky), discardOn(Obsolete), deadLetterOn(Hopeless), ...holdRules],
    concurrency: options.concurrency,
    messageTimeoutSeconds: options.limitShare && options.limitShare * settings.timeoutSeconds,
    checkpoint: options.checkpoint,
    logger: { info: note, warn: note, error: note },
    onRetry: hook,
    onDeadLetter: hook,
    onDiscard: hook,
    onHold: hook,
  };
  return options.batch ? fifoBatchHandler(batch, given) : fifoHandler(single, given);
}

function toStep({ action, group, ...rest }, index) {
  if (action === 'mend') return { ...rest, action: 'retry', groupId: `g${group ?? 0}`, body: mendedBody(index) };
  return { ...rest, action, groupId: group === undefined || action === 'dismiss-outage' ? undefined : `g${group}` };
}

function stepsOfNeglect({ pause, purgeAt } = {}) {
  if (purgeAt !== undefined) return [{ action: 'purge', atSeconds: purgeAt }];
  if (!pause) return [];
  return [
    { action: 'pause', atSeconds: pause.from },
    { action: 'resume', atSeconds: pause.from + pause.seconds },
  ];
}

/** Runs a scenario, and returns what happened. */
export async function actOut(scenario) {
  const { messages, settings, commands = [], wrapperFailsFrom = 0, wrapperFailsSeconds = 0 } = scenario;
  const acting = actor(scenario);
  const { indexOf, invocationOf, noteCopies, runs, runsOf } = acting;
  const log = [];
  const calls = [];
  const counted = (work) => (given, context) => {
    const [{ attributes, body, record }] = [given].flat();
    const receives = Number(record.attributes.ApproximateReceiveCount);
    const ageSeconds = elapsedSeconds() - messages[indexOf(attributes.index, body)].atSeconds;
    calls.push({ atSeconds: elapsedSeconds(), messageId: record.messageId, receives, ageSeconds });
    return work(given, context);
  };
  const work = { ...acting, single: counted(acting.single), batch: counted(acting.batch) };
  const usual = toHandler(scenario, work, log);
  const withoutHolds = scenario.holdsOff && toHandler(scenario, work, log, false);

  /** Stands for middleware that stores what the runs have buffered, so a run is undone when it throws. */
  async function wrapped(event, context) {
    noteCopies(event.Records);
    const areHoldsOff = areHoldsOffAt(scenario, elapsedSeconds());
    Object.assign(invocationOf(), { runs: [], context, areHoldsOff });
    const response = await (areHoldsOff ? withoutHolds : usual)(event, context);
    const seconds = elapsedSeconds() - wrapperFailsFrom;
    if (seconds < 0 || seconds >= wrapperFailsSeconds) return response;
    for (const run of invocationOf().runs) run.undone = true;
    throw new Error('the wrapper failed');
  }

  const input = messages.map(({ group, atSeconds }, index) => ({
    groupId: `g${group}`,
    body: String(index),
    attributes: { index },
    atSeconds,
  }));
  const steps = commands.map(toStep);
  const simulation = await simulate(wrapped, input, {
    ...settings,
    faults: toFaults(scenario),
    operator: [...steps, ...stepsOfNeglect(scenario.neglect)],
  });
  const letters = [...simulation.deadLetters, ...simulation.redriven].sort((a, b) => a.atSeconds - b.atSeconds);
  const lettersOf = messages.map((_, index) =>
    letters.filter((letter) => indexOf(letter.attributes.index?.StringValue, letter.body) === index),
  );
  return { simulation, log, calls, indexById: (id) => indexOf(undefined, id), runs, runsOf, lettersOf, steps };
}
