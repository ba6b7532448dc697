import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { startStack } from '../../lib/local/stack.js';
import { useSamples } from './use-samples.js';

const pathOf = useSamples('recipes.md');

test("Sentry's own SDK reports a dead letter once, and a tracker that does not answer holds nothing up", async () => {
  const reports = [];
  // It takes each envelope and never answers.
  const tracker = createServer(async (request) => {
    const bytes = await buffer(request);
    const envelope = request.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes;
    const items = `${envelope}`.split('\n').map((line) => JSON.parse(line));
    reports.push(...items.filter((item) => item.exception));
    happened.emit('change');
  });
  await once(tracker.listen(0, '127.0.0.1'), 'listening');
  const happened = new EventEmitter();
  let left = 0;
  const stack = await startStack({
    entry: pathOf('tracked.ts'),
    environment: { SENTRY_DSN: `http://key@127.0.0.1:${tracker.address().port}/1` },
    onEvent: ({ type }) => type === 'left' && ++left && happened.emit('change'),
  });
  try {
    for (const body of ['poison for card 4111-1111', 'healthy']) {
      stack.queue.send({ groupId: 'ann', body, deduplicationId: body.slice(0, 6) });
    }
    while (left < 2 || reports.length < 1) await once(happened, 'change');

    expect(reports).toMatchObject([
      {
        exception: { values: [{ type: 'RangeError', value: 'there is no such product' }] },
        tags: { reason: 'attempts-exhausted', groupId: 'ann' },
        extra: { attempts: 2 },
      },
    ]);
    expect(JSON.stringify(reports)).not.toContain('4111-1111');
  } finally {
    await stack.stop();
    tracker.close().closeAllConnections();
  }
});
