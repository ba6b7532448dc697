import { execSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, samples, saveSamples } from '../support/manual.js';

const GUIDE = 'getting-started.md';
const scratch = mkdtempSync(join(tmpdir(), 'unjam-package-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function sh(cwd, command) {
  // What `npm run` sets would point the new project's npm back at this checkout.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
  try {
    return execSync(command, { cwd, env: Object.fromEntries(inherited), encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    throw new Error(`${command} failed:\n${error.stdout}${error.stderr}`);
  }
}

/** The versions that this checkout is tested with. */
const pinned = (names) =>
  names.map((name) => `${name}@${JSON.parse(readFileSync(join(ROOT, 'node_modules', name, 'package.json'))).version}`);

const tarball = () =>
  join(scratch, JSON.parse(sh(ROOT, `npm pack --json --silent --pack-destination "${scratch}"`))[0].filename);

test('publint finds nothing', () => {
  expect(sh(ROOT, `npx publint --strict "${tarball()}"`)).toContain('All good');
});

describe.each([
  ['a tarball', tarball],
  ['a git URL', () => `git+${pathToFileURL(ROOT)}`],
])('installed from %s in an empty folder', (_, source) => {
  const project = mkdtempSync(join(scratch, 'project-'));
  const run = (command) => sh(project, command);
  const load = (type, code) => run(`node --input-type=${type} -e "${code}"`).trim();

  beforeAll(() => {
    run('npm init -y');
    run(`npm install --no-audit "${source()}"`);
  });

  test('the demo runs, without the CDK', () => {
    expect(readdirSync(join(project, 'node_modules'))).not.toContain('aws-cdk-lib');
    expect(run('npx --no unjam demo')).toContain('#5 went to the dead-letter queue alone.');
  });

  describe("the guide's project", () => {
    beforeAll(() => {
      const names = samples(GUIDE, 'sh')[0]
        .match(/(?<=^npm install (--save-dev )?)[a-z][^:\n]*$/gm)
        .join(' ')
        .split(' ');
      run(`npm install --no-audit ${pinned(names).join(' ')}`);
      saveSamples(GUIDE, project);
      writeFileSync(join(project, 'cdk.json'), samples(GUIDE, 'json')[0]);
    });

    test.each([
      ['sqs-unjam', 'fifoHandler'],
      ['sqs-unjam/cdk', 'FifoConsumer'],
      ['sqs-unjam/producer', 'FifoProducer'],
      ['sqs-unjam/testing', 'simulate'],
    ])('loads %s by import and by require', (entry, name) => {
      expect(load('module', `import { ${name} } from '${entry}'; console.log(typeof ${name})`)).toBe('function');
      expect(load('commonjs', `console.log(typeof require('${entry}').${name})`)).toBe('function');
    });

    test('type-checks', () => {
      const files = 'bin/app.ts lambda/orders.ts test/orders.test.ts';
      expect(run(`npx tsc --noEmit --strict --skipLibCheck --module nodenext --types node ${files}`)).toBe('');
    });

    test('simulates', () => {
      expect(run('npx tsx --test --test-reporter tap test/orders.test.ts')).toContain('# pass 1');
    });

    test('synthesises, and its bundle holds nothing but its handler, its schema, the consumer and its JSON parser', () => {
      expect(run('npx cdk synth --no-notices')).toContain('ReportBatchItemFailures');
      const asset = readdirSync(join(project, 'cdk.out')).find((name) => name.startsWith('asset.'));
      const { sources } = JSON.parse(readFileSync(join(project, 'cdk.out', asset, 'index.js.map')));
      const allowed = [
        'sqs-unjam/dist/lambda/index.mjs',
        'node_modules/lossless-json',
        'node_modules/zod',
        'lambda/orders.ts',
      ];
      const origins = sources.map((path) => allowed.find((origin) => path.includes(origin)) ?? path);
      expect(new Set(origins)).toEqual(new Set(allowed));
    });

    test("the samples of 0.1.0's manual type-check, and those that are tests pass", () => {
      const old = mkdtempSync(join(scratch, 'manual-'));
      sh(ROOT, `git archive 6007ca2 README.md docs | tar -x -C "${old}"`);
      const pages = ['README.md', ...readdirSync(join(old, 'docs')).map((name) => `docs/${name}`)];
      const files = pages
        .filter((name) => name.endsWith('.md'))
        .flatMap((name) => saveSamples(join(old, name), join(project, 'old', name)));
      const powertools = ['batch', 'idempotency', 'logger'].map((name) => `@aws-lambda-powertools/${name}`);
      run(`npm install --no-audit ${pinned([...powertools, '@aws-sdk/lib-dynamodb']).join(' ')}`);

      expect(files.length).toBeGreaterThan(15);
      expect(run(`npx tsc --noEmit --strict --skipLibCheck --module nodenext --types node ${files.join(' ')}`)).toBe(
        '',
      );
      const tests = files.filter((name) => name.endsWith('.test.ts'));
      expect(run(`npx tsx --test --test-reporter tap ${tests.join(' ')}`)).toContain('# pass 2');
    });
  });
});
