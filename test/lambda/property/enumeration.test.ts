import { actOut } from './act-out.js';
import { judge } from './checks/index.js';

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

/** Messages #1 and #2 of one group and #3 of another, of which the one at `position` is troubled. */
function smallCase(trouble, { position, options, commands }, aws) {
  const messages = [0, 0, 1].map((group, index) => ({
    group,
    script: ['ok'],
    share: 0.001,
    atSeconds: 0,
    ...(index === position && trouble),
  }));
  return { messages, commands, options: { ...OPTIONS, ...options }, settings: { ...SETTINGS, faults: { aws } } };
}

const fatesOf = ({ simulation }) => simulation.messages.map(({ fate }) => fate).join();
const PATIENCE_MS = 600_000;

test.each(WAYS)(
  'with %s, no mishap at any AWS call breaks a guarantee or changes a fate',
  async (_, trouble) => {
    for (const variant of VARIANTS) {
      const undisturbed = await actOut(smallCase(trouble, variant));
      const calls = Object.values(undisturbed.simulation.awsCalls).reduce((sum, count) => sum + count, 0);
      expect(calls).toBeGreaterThan(0);

      for (let nth = 1; nth <= calls; nth++) {
        for (const mishap of MISHAPS) {
          const scenario = smallCase(trouble, variant, { nth, ...mishap });
          const happened = await actOut(scenario);
          const { breaches } = judge(scenario, happened);
          if (fatesOf(happened) !== fatesOf(undisturbed)) breaches.push(`The fates are ${fatesOf(happened)}`);
          if (breaches.length === 0) continue;
          throw new Error(
            [JSON.stringify({ ...variant, nth, ...mishap }), ...breaches, happened.simulation.timeline].join('\n'),
          );
        }
      }
    }
  },
  PATIENCE_MS,
);
