import { setImmediate } from 'node:timers/promises';
import { deployFunction } from '../../../lib/local/deployment.js';

/** Each version answers with its number, when the event, a promise, resolves. */
async function deploy() {
  const stopped = [];
  let versions = 0;
  const deployment = await deployFunction(async () => {
    const version = ++versions;
    return {
      invoke: async (event) => event.then(() => version),
      warmUp: async () => {},
      stop: () => stopped.push(version),
    };
  });
  return { deployment, stopped };
}

test('an invocation under way ends on the old code, which is stopped only then', async () => {
  const { deployment, stopped } = await deploy();
  let finish;
  const slow = deployment.invoke(new Promise((resolve) => (finish = resolve)));
  await deployment.redeploy();

  expect([await deployment.invoke(setImmediate()), stopped]).toEqual([2, []]);
  finish();
  expect(await slow).toBe(1);
  await setImmediate();
  expect(stopped).toEqual([1]);
});

test('a version that is still being bundled when the stack stops is stopped too', async () => {
  const { deployment, stopped } = await deploy();
  await Promise.all([deployment.redeploy(), deployment.stop()]);
  expect(new Set(stopped)).toEqual(new Set([1, 2]));
});
