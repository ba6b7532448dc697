import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { withVerdict } from '../../../lambda/core/verdict.js';
import { offlineEnvironment } from '../../../lib/local/offline.js';
import { ROOT } from '../../support/manual.js';
import { useServer } from '../producer/support.js';

export const VERDICT = {
  reason: 'attempts-exhausted',
  error: 'Error: no stock',
  attempts: 3,
  at: '2026-12-01T10:00:00.000Z',
};

/** The command as a real process against a local server. It is bundled once, which starts faster than tsx. */
export function useCommand() {
  const local = useServer();
  let home;
  beforeAll(() => {
    home = mkdtempSync(join(tmpdir(), 'unjam-test-'));
    symlinkSync(join(ROOT, 'node_modules'), join(home, 'node_modules'), 'junction');
    const external = ['./commands/demo.js', './commands/dev.js'];
    const entryPoints = [join(ROOT, 'bin/unjam.ts')];
    buildSync({ entryPoints, outdir: home, bundle: true, platform: 'node', packages: 'external', external });
  });
  afterAll(() => rmSync(home, { recursive: true }));

  /** A fresh queue and an empty folder, and the command set up for both. */
  function setUp(settings = {}) {
    const made = local.createQueue(settings);
    const cwd = mkdtempSync(join(home, 'run-'));
    const env = { ...offlineEnvironment(local.server.endpoint), UNJAM_QUEUE_URL: made.queueUrl };

    /** An `input` of `null` leaves standard input open. */
    function run(program, words, input) {
      const child = spawn(program, words, { cwd, env });
      child.stdin.on('error', () => {});
      if (input !== null) child.stdin.end(input);
      const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      return { child, ended: ended.then(([stdout, stderr, [code]]) => ({ code, stdout, stderr })) };
    }
    const start = (command, input = '') =>
      run(process.execPath, [join(home, 'unjam.js'), ...command.split(' ')], input);
    const unjam = (command, input = '') => start(command, input).ended;
    const script = (line) => `unjam() { '${process.execPath}' '${join(home, 'unjam.js')}' "$@"; }; ${line}`;
    const inShell = (line) => run('sh', ['-c', script(line)], '').ended;
    /** Linux only. The child's standard streams are the keyboard and the screen. */
    const inTerminal = (line) => run('script', ['-qec', script(line), '/dev/null'], null);

    return { ...fixtures(made, cwd, unjam), env, start, inShell, inTerminal };
  }
  return { local, setUp };
}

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

/** Lets the redrive policy of `queue` move a message, as the backstop does. Returns its id. */
export function moveBySqs(queue, message) {
  const { id } = queue.send({ deduplicationId: message.body, ...message });
  while (queue.receive(1, 0).length > 0);
  return id;
}

export const jsonLines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');
export const EMPTY = { visible: 0, inFlight: 0 };
