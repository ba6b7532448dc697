import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { ROOT } from '../../support/manual.js';

const folder = mkdtempSync(join(tmpdir(), 'unjam-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const PROBE = `
  import { sqsSdk } from './lambda/aws/sdk.js';
  import { parseJson } from './lambda/core/json.js';
  sqsSdk().then(
    ({ SQSClient }) => console.log(typeof new SQSClient({}).send, parseJson('9007199254740993')),
    (error) => console.log(error.message),
  );`;
const external = ['@aws-sdk/*'];
const LAYER = join(ROOT, 'node_modules');

/** Runs a file as Jest does: in `node:vm`, where `import()` throws. */
const AS_JEST = `
  const file = require('node:path').resolve(process.argv[1]);
  const source = require('node:fs').readFileSync(file, 'utf8');
  require('node:vm').compileFunction(source, ['require', '__filename'])(require, file);`;

async function outputOf(options, NODE_PATH = '', nodeArguments = []) {
  const cwd = mkdtempSync(join(folder, 'task-'));
  const ending = options.format === 'esm' ? '.mjs' : '.js';
  const stdin = { contents: PROBE, resolveDir: ROOT };
  await build({ stdin, bundle: true, platform: 'node', outdir: cwd, outExtension: { '.js': ending }, ...options });
  const env = { ...process.env, NODE_PATH };
  return (
    await promisify(execFile)(process.execPath, [...nodeArguments, `stdin${ending}`], { cwd, env })
  ).stdout.trim();
}

// test/runtime takes more ways of packing all the way to a dead letter, under AWS's own runtime client.
test.each([
  ['CommonJS, with the SDK only on NODE_PATH', { external }, LAYER],
  ['an ES module, with the SDK only on NODE_PATH', { external, format: 'esm' }, LAYER],
  ['an ES module with the SDK in it, and no banner', { format: 'esm' }, ''],
  ['ES modules with the SDK in a chunk', { format: 'esm', splitting: true }, ''],
])('what loads lazily does load from %s', async (_, options, nodePath) => {
  expect(await outputOf(options, nodePath)).toBe('function 9007199254740993n');
});

test.each([
  ['on NODE_PATH', { external }, LAYER],
  ['in the bundle', {}, ''],
])('without import(), an SDK %s loads', async (_, options, nodePath) => {
  expect(await outputOf(options, nodePath, ['-e', AS_JEST])).toBe('function 9007199254740993n');
});

test('an SDK that is nowhere is named, with the fix', async () => {
  expect(await outputOf({ external })).toMatch(/^@aws-sdk\/client-sqs cannot be loaded\. Bundle it/);
});
