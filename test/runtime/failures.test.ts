import { LoggingFormat } from 'aws-cdk-lib/aws-lambda';
import { eventsOf } from '../../lib/local/scenario.js';
import { times } from '../support/stories.js';
import { deployed, PROVIDED_SDK, runUnderAws } from './deploy.js';

const UUID = /[\da-f-]{36}/.source;
const CONSOLE_LINES = {
  [LoggingFormat.TEXT]: new RegExp(`^\\S+Z\\t${UUID}\\tINFO\\trunning a2$`),
  [LoggingFormat.JSON]: new RegExp(
    `^{"timestamp":"\\S+Z","level":"INFO","requestId":"${UUID}","message":"running a2"}$`,
  ),
};

describe.each([LoggingFormat.TEXT, LoggingFormat.JSON])("the construct's bundle, with %s logs", (loggingFormat) => {
  const code = deployed({ loggingFormat }, PROVIDED_SDK);

  test.concurrent.each([
    ['throw', 'attempts-exhausted', [3]],
    ['hang', 'timed-out', [3, 4]],
    ['spin', 'crashed', [3, 4]],
    ['exit', 'crashed', [3, 4]],
    ['reject unhandled', 'crashed', [3, 4]],
  ])('a message told to %s goes alone, as %s, and the log can be queried', async (act, reason, runs) => {
    const { dead, reasons, started, finished, entries, events, ids } = await runUnderAws(code, act);

    expect({ dead, reasons }).toEqual({ dead: ['a2'], reasons: [reason] });
    expect(runs).toContain(times(started, 'a2'));
    expect([started.indexOf('a3'), ...new Set(finished)]).toEqual([started.length - 1, 'a1', 'a3']);

    // The client rewrites what goes through `console`. The handler's own lines must stay whole JSON objects.
    expect(eventsOf(events, 'log').map(({ line }) => line)).toContainEqual(
      expect.stringMatching(CONSOLE_LINES[loggingFormat]),
    );
    expect(entries.filter(({ event }) => event === 'dead-letter')).toMatchObject([{ messageId: ids[1], reason }]);
    expect(entries.filter(({ _aws, DeadLettered }) => _aws && DeadLettered)).toMatchObject([{ DeadLettered: 1 }]);
  });
});
