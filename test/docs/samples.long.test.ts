import { spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { startStack } from '../../lib/local/stack.js';
import { page, ROOT, saveSamples } from '../support/manual.js';

const PAGES = ['../README.md', '../CONTRIBUTING.md', ...readdirSync(join(ROOT, 'docs'))].filter((name) =>
  name.endsWith('.md'),
);

// Inside the checkout, so that the samples find its packages.
mkdirSync(join(ROOT, '.cache'), { recursive: true });
const folder = mkdtempSync(join(ROOT, '.cache/samples-'));
const saved = Object.fromEntries(PAGES.map((name) => [name, saveSamples(name, join(folder, basename(name)))]));
writeFileSync(
  join(folder, 'tsconfig.json'),
  JSON.stringify({
    extends: '../../tsconfig.json',
    compilerOptions: { rootDir: '../..' },
    include: ['**/*.ts', '../../test/lambda/types.fixture.ts'],
  }),
);
afterAll(() => rmSync(folder, { recursive: true }));

function node(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: folder,
    env: process.env,
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

test('every TypeScript sample compiles, and the handler refuses wrong types', () => {
  expect(Object.values(saved).flat().length).toBeGreaterThan(15);
  expect(node(join(ROOT, 'node_modules/typescript/bin/tsc'))).toEqual({ status: 0, output: '' });
}, 180_000);

test.each(
  Object.values(saved).flatMap((paths) =>
    paths.filter((path) => path.endsWith('.test.ts')).map((path) => [basename(path), path]),
  ),
)('the sample %s passes', (_, path) => {
  const output = expect.stringContaining('# pass 1');
  expect(node('--require', 'tsx/cjs', '--test-reporter', 'tap', path)).toEqual({ status: 0, output });
});

test('the idempotency sample charges once for an order that is sent twice', async () => {
  const lines = [];
  const drained = new EventEmitter();
  const stack = await startStack({
    entry: join(folder, 'recipes.md/idempotent.ts'),
    environment: { IDEMPOTENCY_TABLE: 'charges' },
    onEvent({ type, line, message }) {
      if (type === 'log') lines.push(line);
      if (type === 'left' && message.sequence === 3) drained.emit('done');
    },
  });
  try {
    await stack.server.createLedger('charges');
    for (const [index, orderId] of ['A', 'A', 'B'].entries()) {
      stack.queue.send({ groupId: 'a', body: JSON.stringify({ orderId }), deduplicationId: String(index) });
    }
    await once(drained, 'done');
    expect(lines.filter((line) => !line.includes('_aws'))).toEqual(['charged A', 'charged B']);
  } finally {
    await stack.stop();
  }
});

test.each(PAGES)('the links of %s lead somewhere', (name) => {
  const anchorsOf = (target) =>
    page(target)
      .match(/^#+ .*/gm)
      .map((line) =>
        line
          .replace(/^#+ |[^\w -]/g, '')
          .replaceAll(' ', '-')
          .toLowerCase(),
      );
  const broken = [...page(name).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(name), path) : name;
    return !existsSync(join(ROOT, 'docs', target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
