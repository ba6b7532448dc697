import { delimiter, join } from 'node:path';
import { expectPageIn } from './page.js';
import { DEMO_ENDING, GUIDE_PACKAGES, newProject, pinned, TARBALL } from './support.js';

const tools = newProject();
beforeAll(() => tools.run('npm init -y && npm install pnpm@12.31.0 @yarnpkg/cli-dist@4.19.0'));

// Neither lets a project see its dependencies' packages, and Yarn keeps them all in zips. Neither runs install scripts.
describe.each([
  ['pnpm', 'pnpm add --ignore-scripts', 'pnpm exec', 'undefined'],
  ["Yarn with Plug'n'Play", 'yarn add', 'yarn', 'string'],
])('installed by %s', (_, add, runner, typeOfPnp) => {
  const project = newProject();
  const { run, saveGuide, variables, write } = project;

  beforeAll(async () => {
    variables.PATH = join(tools.folder, 'node_modules/.bin') + delimiter + variables.PATH;
    variables.YARN_NPM_REGISTRY_SERVER = await run('npm config get registry');
    // Yarn would otherwise keep every tarball that was ever tested.
    variables.YARN_ENABLE_GLOBAL_CACHE = variables.YARN_ENABLE_MIRROR = 'false';
    write('package.json', '{ "name": "shop" }');
    await run(`${add} "sqs-unjam@file:${TARBALL}" ${pinned(GUIDE_PACKAGES)}`);
    expect(await run(`${runner} node -p "typeof process.versions.pnp"`)).toBe(typeOfPnp);
    saveGuide(runner);
  });

  test('the demo runs', async () => {
    expect(await run(`${runner} unjam demo`)).toContain(DEMO_ENDING);
  });

  test('the page is served', () => expectPageIn(project, runner));

  test("the guide's test passes", async () => {
    expect(await run(`${runner} tsx --test --test-reporter tap test/orders.test.ts`)).toContain('# pass 1');
  });

  test("the guide's stack synthesises without Docker", async () => {
    expect(await run(`${runner} cdk synth --no-notices`)).toContain('ReportBatchItemFailures');
  });
});
