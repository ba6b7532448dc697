import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { AdotLambdaExecWrapper, AdotLambdaLayerJavaScriptSdkVersion, AdotLayerVersion } from 'aws-cdk-lib/aws-lambda';
import { build } from './support.js';

const scratch = mkdtempSync(join(tmpdir(), 'unjam-cdk-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** The folder that the construct would deploy for a file in fixtures/. */
function bundled(fixture, bundling = {}, props = {}) {
  const outdir = mkdtempSync(join(scratch, 'out-'));
  const entry = join(__dirname, 'fixtures', fixture);
  build({ entry, bundling: { logLevel: 'error', ...bundling }, ...props }, new App({ outdir }));
  const asset = readdirSync(outdir).find((name) => name.startsWith('asset.'));
  return join(outdir, asset);
}

test('by default the bundle keeps class names, has a source map and leaves out the SDK', () => {
  const { PATH } = process.env;
  const folder = bundled('handler.ts');
  const bundle = readFileSync(join(folder, 'index.js'), 'utf8');

  expect(readdirSync(folder)).toEqual(['index.js', 'index.js.map']);
  expect(bundle).toContain('"BadAddress"');
  expect(bundle).toMatch(/(import|require)\("@aws-sdk\/client-sqs"\)/);
  expect(process.env.PATH).toBe(PATH);
});

test("a tracer can replace the bundle's export, also after a footer of the user's", () => {
  const adotInstrumentation = {
    layerVersion: AdotLayerVersion.fromJavaScriptSdkLayerVersion(AdotLambdaLayerJavaScriptSdkVersion.LATEST),
    execWrapper: AdotLambdaExecWrapper.REGULAR_HANDLER,
  };
  const folder = bundled('handler.ts', { footer: 'console.log(1)' }, { adotInstrumentation });
  const wrap = `const bundle = require('./index.js');
    const { handler } = bundle;
    Object.defineProperty(bundle, 'handler', { value: () => typeof handler });
    console.log(bundle.handler());`;
  expect(execFileSync(process.execPath, ['-e', wrap], { cwd: folder, encoding: 'utf8' })).toBe('1\nfunction\n');
});

// The folder is outside the project, where only a bundled SDK can be found.
test.each([
  ['a list of externals that does not name it', { externalModules: [] }, 'index.js'],
  ['an ES module', { format: 'esm', bundleAwsSDK: true }, 'index.mjs'],
  [
    'an ES module whose banner declares require',
    {
      format: 'esm',
      bundleAwsSDK: true,
      banner: "import { createRequire } from 'module'; const require = createRequire(import.meta.url);",
    },
    'index.mjs',
  ],
])('the SDK is bundled and loads with %s', (_, bundling, file) => {
  const folder = bundled('loads-sdk.ts', { sourceMap: false, ...bundling });
  expect(execFileSync(process.execPath, [file], { cwd: folder, env: {}, encoding: 'utf8' })).toBe('SQSClient\n');
});
