import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../support/manual.js';
import { expectPageIn } from './page.js';
import { DEMO_ENDING, GUIDE_FILES, GUIDE_PACKAGES, newProject, pinned, TARBALL } from './support.js';

test('publint finds nothing', async () => {
  expect(await newProject(ROOT).run(`npx publint --strict "${TARBALL}"`)).toContain('All good');
});

describe.each([
  ['a tarball', TARBALL],
  ['a git URL', `git+${pathToFileURL(ROOT)}`],
])('installed from %s in an empty folder', (_, source) => {
  const project = newProject();
  const { folder, run } = project;

  beforeAll(() => run(`npm init -y && npm install "${source}"`));

  test('the demo runs, without the CDK', async () => {
    expect(readdirSync(join(folder, 'node_modules'))).not.toContain('aws-cdk-lib');
    expect(await run('npx --no unjam demo')).toContain(DEMO_ENDING);
  });

  test('the page is served', () => expectPageIn(project, 'npx --no'));

  test('the page, with the libraries that are bundled into it, takes under 2 MB', () => {
    const page = join(folder, 'node_modules/sqs-unjam/dist/lib/ui');
    const sizes = readdirSync(page, { recursive: true }).map((name) => statSync(join(page, name)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(2_000_000);
  });

  describe("the guide's project", () => {
    beforeAll(async () => {
      await run(`npm install ${pinned(GUIDE_PACKAGES)}`);
      project.saveGuide();
    });

    test.each([
      ['sqs-unjam', 'fifoHandler'],
      ['sqs-unjam/cdk', 'FifoConsumer'],
      ['sqs-unjam/operator', 'connect'],
      ['sqs-unjam/producer', 'FifoProducer'],
      ['sqs-unjam/testing', 'simulate'],
    ])('loads %s by import and by require', async (entry, name) => {
      const typeIn = (type, code) => run(`node --input-type=${type} -e "${code}; console.log(typeof ${name})"`);
      expect(await typeIn('module', `import { ${name} } from '${entry}'`)).toBe('function');
      expect(await typeIn('commonjs', `const { ${name} } = require('${entry}')`)).toBe('function');
    });

    test('type-checks', async () => {
      expect(await run(`npx tsc --noEmit --strict --skipLibCheck --module nodenext --types node ${GUIDE_FILES}`)).toBe(
        '',
      );
    });

    test('simulates', async () => {
      expect(await run('npx tsx --test --test-reporter tap test/orders.test.ts')).toContain('# pass 1');
    });

    test('synthesises, and its bundle holds nothing but its handler, its schema and the consumer', async () => {
      expect(await run('npx cdk synth --no-notices')).toContain('ReportBatchItemFailures');
      const { sources } = JSON.parse(readFileSync(join(project.asset(), 'index.js.map')));
      const allowed = ['sqs-unjam/dist/lambda/index.mjs', 'node_modules/zod', 'lambda/orders.ts'];
      const origins = sources.map((path) => allowed.find((origin) => path.includes(origin)) ?? path);
      expect(new Set(origins)).toEqual(new Set(allowed));
    });
  });
});
