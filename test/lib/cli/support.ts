import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withVerdict } from '../../../lambda/core/verdict.js';

export const VERDICT = {
  reason: 'attempts-exhausted',
  error: 'Error: no stock',
  attempts: 3,
  at: '2026-12-01T10:00:00.000Z',
};

/** What a test of a command works with: its queues, its folder and the way to run it. */
export function fixtures(made, cwd, unjam) {
  let letters = 0;
  return {
    ...made,
    cwd,
    unjam,
    async json(command) {
      const { code, stdout, stderr } = await unjam(`${command} --json`);
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      return JSON.parse(stdout);
    },
    write: (name, content) => writeFileSync(join(cwd, name), content),
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    files: () => readdirSync(cwd),
    /** As the handler does it. Returns the ids by which the ledger would know them. */
    deadLetter: (messages, verdict = VERDICT) =>
      messages.map(({ groupId, body, attributes = {} }) => {
        const deduplicationId = `source-${made.queue.name}-${++letters}`;
        const withReason = withVerdict(body, attributes, { queue: made.queue.name, ...verdict });
        made.deadLetterQueue.send({ groupId, body, deduplicationId, attributes: withReason });
        return deduplicationId;
      }),
  };
}

/** With these variables, the command fails with `problem`, and prints no stack trace. */
export async function expectExplained({ unjam, env }, command, environment, problem) {
  Object.assign(env, environment);
  const { code, stdout, stderr } = await unjam(command);
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining(problem)]);
  expect(stderr).not.toMatch(/^\s+at /m);
}

/** Lets the redrive policy of `queue` move a message, as the backstop does. Returns its id. */
export function moveBySqs(queue, message) {
  const { id } = queue.send({ deduplicationId: message.body, ...message });
  while (queue.receive(1, 0).length > 0);
  return id;
}

export const jsonLines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');
export const EMPTY = { visible: 0, inFlight: 0 };
