import { eventsOf } from '../../../lib/local/scenario.js';
import { bodies, group, times } from '../../support/stories.js';
import { stage } from './stage.js';

const names = (count) => bodies(group('a', count));

test.concurrent('ten messages of 0.9 s under a timeout of 4 s each run once', async () => {
  const { started, finished, dead } = await stage(names(10), { any: { seconds: 0.9 } }, { options: { attempts: 1 } });
  expect({ started, finished, dead }).toEqual({ started: names(10), finished: names(10), dead: [] });
});

test.concurrent('a message that ignores its signal never finishes after a follower has started', async () => {
  const parts = { a2: { seconds: 5 }, a4: { seconds: 2 } };
  const { finished, dead } = await stage(names(4), parts, { options: { attempts: 1 } });
  expect({ finished, dead }).toEqual({ finished: ['a1', 'a3', 'a4'], dead: ['a2'] });
});

test.concurrent('a poison followed by a message that crashes once gives one dead letter', async () => {
  const parts = { a2: { act: 'throw' }, a3: { act: 'exit once' } };
  const { started, dead, events } = await stage(names(4), parts, { visibilityTimeoutSeconds: 8 });

  expect({ started, dead }).toEqual({ started: ['a1', 'a2', 'a2', 'a2', 'a3', 'a3', 'a4'], dead: ['a2'] });
  expect(eventsOf(events, 'failed')).toHaveLength(1);
});

test.concurrent('a neighbour that blocks the event loop costs no attempt', async () => {
  const parts = { a1: { act: 'await twice' }, b1: { act: 'block', seconds: 0.4 } };
  const settings = { options: { attempts: 1, messageTimeoutSeconds: 4.8 }, timeoutSeconds: 10 };
  const { started, dead } = await stage(['a1', 'b1'], parts, settings);
  expect({ started, dead }).toEqual({ started: ['a1', 'b1', 'a1'], dead: [] });
});

const TROUBLED = { a2: { act: 'throw' }, a3: { act: 'throw once' }, a5: { act: 'throw once' } };

test.concurrent('with 30% of AWS calls going wrong, nothing is lost, reordered or wrongly dead-lettered', async () => {
  let calls = 0;
  const faults = [{ type: 'fail' }, { type: 'lose-reply' }, { type: 'fail', code: 'ThrottlingException', status: 400 }];
  let injected = 0;
  const intercept = ({ action }) => {
    if (![0, 1, 5].includes(calls++ % 10)) return undefined;
    injected++;
    return action === 'ChangeMessageVisibilityBatch' ? { type: 'fail-in-part', ids: ['0'] } : faults[injected % 3];
  };
  const { finished, dead } = await stage(names(6), TROUBLED, { intercept, timeoutSeconds: 10 });

  expect(injected).toBeGreaterThan(3);
  expect({ finished, dead }).toEqual({ finished: ['a1', 'a3', 'a4', 'a5', 'a6'], dead: ['a2'] });
});

test.concurrent('while the dead-letter queue refuses every send, the poison is not run again', async () => {
  let sends = 0;
  const intercept = ({ action }) => (action === 'SendMessage' && ++sends <= 10 ? { type: 'fail' } : undefined);
  const { started, finished, dead } = await stage(names(4), TROUBLED, { intercept, timeoutSeconds: 10 });

  expect({ finished, dead, sends }).toEqual({ finished: ['a1', 'a3', 'a4'], dead: ['a2'], sends: 11 });
  expect(times(started, 'a2')).toBe(3);
});

test.concurrent('a batch invoked 178 s into a visibility timeout of 180 s runs once, in order', async () => {
  const { started, finished } = await stage(
    names(5),
    { any: { seconds: 1 } },
    { throttleSeconds: 178, timeoutSeconds: 30 },
  );
  expect({ started, finished }).toEqual({ started: names(5), finished: names(5) });
});

test.concurrent('groups that compute past the timeout together do so once: the environment then runs fewer', async () => {
  const heads = [...'abcdefghijklmnopqrst'].map((groupId) => `${groupId}1`);
  const parts = { any: { seconds: 0.05, act: 'compute' } };
  const { finished, dead, events } = await stage(heads, parts, { timeoutSeconds: 30, maxConcurrency: 1 });

  // Ten timers that are due together leave no moment for an AWS call, so the first batch cannot be saved.
  expect(eventsOf(events, 'failed')).toMatchObject([{ invocation: 1, error: { name: 'Sandbox.Timedout' } }]);
  expect({ dead, finished: [...new Set(finished)].sort() }).toEqual({ dead: [], finished: heads });
  for (const name of heads.slice(10)) expect(times(finished, name)).toBe(1);
});
