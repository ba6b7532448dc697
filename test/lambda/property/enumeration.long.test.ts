import { actOut } from './act-out.js';
import { judge } from './checks/index.js';
import { FOREVER } from './facts.js';

/** What happens at the chosen AWS call. A failure or a lost reply that `lasts` also meets each retry of that call. */
const MISHAPS = [
  { fault: 'hang', crash: true },
  { crash: true },
  { fault: 'fail', lasts: true },
  { fault: 'lose-reply' },
  { fault: 'lose-reply', lasts: true },
];

const OPTIONS = { attempts: 2, waitSeconds: 1, flaky: { attempts: 2, waitSeconds: 1 }, schema: true };
const SETTINGS = {
  batchSize: 10,
  timeoutSeconds: 30,
  visibilityTimeoutSeconds: 180,
  maxReceiveCount: 1_000,
  retentionSeconds: 1_209_600,
};

/** Each way to fail, once or for good. Endless `RetryLater` is left to the property, as it takes 1,000 receives. */
const WAYS = [
  ['an invalid body', { invalid: true }],
  ...['throw', 'later', 'stall', 'hang', 'crash'].map((step) => [`${step} once`, { script: [step, 'ok'] }]),
  ...['throw', 'discard', 'reject', 'gap', 'stall', 'hang', 'crash'].map((step) => [
    `${step} for good`,
    { script: [step] },
  ]),
];

/** The troubled message takes each place under the defaults, and one with a batch function or a hold. */
const VARIANTS = [
  ...[0, 1, 2].map((position) => ({ position })),
  { position: 1, options: { batch: true, attempts: 3 } },
  { position: 0, options: { whenExhausted: 'hold' }, commands: [{ action: 'skip', atSeconds: 1_000 }] },
];

const message = (group, more) => ({ group, script: ['ok'], share: 0.001, atSeconds: 0, ...more });

/** Messages #1 and #2 of one group and #3 of another, of which the one at `position` is troubled. */
function smallCase(trouble, { position, options, commands }) {
  const messages = [0, 0, 1].map((group, index) => message(group, index === position && trouble));
  return { messages, commands, options: { ...OPTIONS, ...options }, settings: SETTINGS };
}

const outcomeOf = ({ simulation: { messages, closedGroups } }) =>
  `${messages.map(({ fate }) => fate)}, and closed: [${closedGroups}]`;

/** Plays a scenario undisturbed, and then with each mishap at each of its AWS calls. Returns the outcome of them all. */
async function enumerate(given) {
  const meeting = (aws) => ({ ...given, settings: { ...given.settings, faults: { aws } } });
  const undisturbed = await actOut(meeting(undefined));
  const calls = Object.values(undisturbed.simulation.awsCalls).reduce((sum, count) => sum + count, 0);
  expect(calls).toBeGreaterThan(0);

  for (let nth = 1; nth <= calls; nth++) {
    for (const mishap of MISHAPS) {
      const scenario = meeting({ nth, ...mishap });
      const happened = await actOut(scenario);
      const { breaches } = judge(scenario, happened);
      if (outcomeOf(happened) !== outcomeOf(undisturbed)) breaches.push(`The fates are ${outcomeOf(happened)}`);
      if (breaches.length === 0) continue;
      throw new Error([JSON.stringify(scenario), ...breaches, happened.simulation.timeline].join('\n'));
    }
  }
  return outcomeOf(undisturbed);
}

const PATIENCE_MS = 600_000;

test.each(WAYS)(
  'with %s, no mishap at any AWS call breaks a guarantee or changes a fate',
  async (_, trouble) => {
    for (const variant of VARIANTS) await enumerate(smallCase(trouble, variant));
  },
  PATIENCE_MS,
);

const retryAt = (atSeconds) => [{ action: 'retry', group: 0, atSeconds }];
const BATCH = { ...OPTIONS, batch: true };
const OPEN = 'succeeded,succeeded, and closed: []';

/** Each way for a hold to end. Its group's row is written at the start of each, and cleared or closed at the end. */
test.each([
  ['a success', ['ok'], { commands: retryAt(1_000) }, `succeeded,${OPEN}`],
  ['a success in a batch', ['ok'], { commands: retryAt(1_000), options: BATCH }, `succeeded,${OPEN}`],
  ['a rule that discards', ['discard'], { commands: retryAt(1_000) }, `discarded,${OPEN}`],
  ['a rule that dead-letters', ['reject'], { commands: retryAt(1_000) }, `dead-lettered,${OPEN}`],
  ['a skip', [], { commands: [{ action: 'skip', atSeconds: 1_000 }] }, `dead-lettered,${OPEN}`],
  ['the retention period', [], {}, 'dead-lettered,dead-lettered,dead-lettered, and closed: [g0]'],
  ['a purge', [], { neglect: { purgeAt: 1_000 } }, 'purged,purged,dead-lettered, and closed: [g0]'],
  ['the retry of a closed group', ['ok'], { commands: retryAt(8_000) }, `succeeded,${OPEN}`],
])(
  'with a hold that is ended by %s, no mishap at any AWS call opens or closes its group',
  async (_, steps, more, outcome) => {
    const messages = [message(0, { script: ['gap', ...steps] }), message(0), message(0, { atSeconds: 2_000 })];
    const settings = { ...SETTINGS, retentionSeconds: 7_200, untilSeconds: FOREVER };
    expect(await enumerate({ messages, options: OPTIONS, settings, ...more })).toBe(outcome);
  },
  PATIENCE_MS,
);
