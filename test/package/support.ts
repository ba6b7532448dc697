import { exec } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import manifest from '../../package.json';
import { ROOT, samples, saveSamples } from '../support/manual.js';

export const { TARBALL } = process.env;
export const GUIDE = 'getting-started.md';
export const GUIDE_FILES = 'bin/app.ts lambda/orders.ts test/orders.test.ts';
export const DEMO_ENDING = '#5 went to the dead-letter queue alone.';

/** `sqs-unjam`, `sqs-unjam/cdk` and so on. */
export const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => path.replace('.', 'sqs-unjam'));

/** The packages that the guide installs beside this one. */
export const GUIDE_PACKAGES = samples(GUIDE, 'sh')[0]
  .match(/(?<=^npm install (--save-dev )?)[a-z][^:\n]*$/gm)
  .flatMap((names) => names.split(' '));

const ENVIRONMENT = {
  // What `npm run` sets would point a new project's package manager back at this checkout.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  ),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  pnpm_config_update_notifier: 'false',
  YARN_ENABLE_TELEMETRY: 'false',
  // Where the CDK would turn to Docker, it fails.
  CDK_DOCKER: 'no-docker',
};

const scratch = mkdtempSync(join(tmpdir(), 'unjam-package-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** An empty folder, and a shell in it. `variables` can be added to at any time. */
export function newProject(folder = mkdtempSync(join(scratch, 'project-'))) {
  const variables = { ...ENVIRONMENT };
  const write = (name, text) => writeFileSync(join(folder, name), text);
  return {
    folder,
    variables,
    write,
    run: (command, more = {}) =>
      promisify(exec)(command, { cwd: folder, env: { ...variables, ...more } }).then(
        ({ stdout }) => stdout.trim(),
        ({ stdout, stderr }) => Promise.reject(new Error(`${command} failed:\n${stdout}${stderr}`)),
      ),
    /** `runner` takes the place of the guide's `npx`. */
    saveGuide(runner = 'npx') {
      saveSamples(GUIDE, folder);
      write('cdk.json', samples(GUIDE, 'json')[0].replace('npx', runner));
    },
    /** The folder of the bundle that `cdk synth` has made. */
    asset() {
      const out = join(folder, 'cdk.out');
      return join(
        out,
        readdirSync(out).find((name) => name.startsWith('asset.')),
      );
    },
  };
}

/** These packages in the versions that this checkout is tested with, as arguments for an install. */
export const pinned = (names) =>
  names
    .map((name) => `${name}@${JSON.parse(readFileSync(join(ROOT, 'node_modules', name, 'package.json'))).version}`)
    .join(' ');
