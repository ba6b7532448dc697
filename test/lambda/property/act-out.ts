import { deadLetterOn, discardOn, fifoHandler, RetryLater, retryOn } from 'sqs-unjam';
import { crash, elapsedSeconds, simulate, sleep } from 'sqs-unjam/testing';

class Flaky extends Error {}
class Obsolete extends Error {}
class Hopeless extends Error {}

const ERRORS = {
  throw: () => new Error('no'),
  flaky: () => new Error('wrapped', { cause: new Flaky() }),
  discard: () => new Obsolete(),
  reject: () => new Hopeless(),
  later: () => new RetryLater(20),
};
const HOOKS = {
  throw: () => Promise.reject(new Error('the hook failed')),
  hang: () => sleep(Number.POSITIVE_INFINITY),
};

function toFaults({ aws, ...others }) {
  if (typeof aws !== 'object') return { aws, ...others };
  const isDown = (call, now) => call.match(aws.calls) && now >= aws.from && now < aws.from + aws.seconds;
  return { aws: (call, now) => (isDown(call, now) ? aws.fault : undefined), ...others };
}

/** Runs a scenario. `runs` is what the user's function itself saw, so the checks do not rest on the consumer's word. */
export async function actOut({ messages, options, settings }) {
  const { timeoutSeconds } = settings;
  const runs = [];
  const runsOf = messages.map(() => []);
  const latest = new Map();

  async function work({ body, groupId }, context) {
    const index = Number(body);
    const { script, share } = messages[index];
    const step = script[Math.min(runsOf[index].length, script.length - 1)];
    const run = { index, step, startedAt: elapsedSeconds(), ended: false, overtaken: false };
    runs.push(run);
    runsOf[index].push(run);
    latest.set(groupId, run);

    if (step === 'hang') await sleep(Number.POSITIVE_INFINITY);
    if (step === 'stall') await sleep(Number.POSITIVE_INFINITY, context.signal);
    if (step === 'overstay') await sleep(timeoutSeconds * 20);
    if (share > 0) await sleep(share * timeoutSeconds, index % 2 === 0 ? context.signal : undefined);
    if (step === 'crash') await crash();
    run.ended = true;
    run.endedAt = elapsedSeconds();
    run.overtaken = latest.get(groupId) !== run;
    if (step in ERRORS) throw ERRORS[step]();
  }

  const hook = HOOKS[options.hook];
  const validate = (value) => (messages[value].invalid ? { issues: [{ message: 'no' }] } : { value });
  const handler = fifoHandler(work, {
    schema: options.schema ? { '~standard': { version: 1, vendor: 'test', validate } } : undefined,
    attempts: options.attempts,
    waitSeconds: options.waitSeconds,
    rules: [retryOn(Flaky, options.flaky), discardOn(Obsolete), deadLetterOn(Hopeless)],
    concurrency: options.concurrency,
    messageTimeoutSeconds: options.limitShare && options.limitShare * timeoutSeconds,
    checkpoint: options.checkpoint,
    onRetry: hook,
    onDeadLetter: hook,
    onDiscard: hook,
  });

  let atSeconds = 0;
  const input = messages.map(({ group, gapSeconds }, index) => {
    atSeconds += gapSeconds;
    return { groupId: `g${group}`, body: String(index), atSeconds };
  });
  const simulation = await simulate(handler, input, { ...settings, faults: toFaults(settings.faults) });
  // The ledger may have been down, and the dead letter carries the verdict too.
  for (const { body, attributes } of simulation.deadLetters) {
    const verdict = attributes['unjam.verdict']?.StringValue;
    if (verdict) simulation.messages[Number(body)].verdict ??= JSON.parse(verdict);
  }
  return { simulation, runs, runsOf, sentAt: input.map((message) => message.atSeconds) };
}
