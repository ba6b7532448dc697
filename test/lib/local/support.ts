import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ROOT } from '../../support/manual.js';

// Only for a test that is stuck, however busy the machine is.
const PATIENCE_MS = 300_000;
jest.setTimeout(2 * PATIENCE_MS);

export const fixture = (name) => join(__dirname, 'fixtures', name);

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true });
});

/** A folder outside any project, holding these files. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'unjam-test-'));
  folders.push(folder);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export const entryWith = (source) => join(folderWith({ 'handler.ts': source }), 'handler.ts');

export async function until(condition) {
  for (const end = Date.now() + PATIENCE_MS; !condition(); await setTimeout(10)) {
    if (Date.now() > end) throw new Error(`Gave up waiting for ${condition}`);
  }
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Starts the real command. `output` grows as it prints, and `ended` gives its exit code. */
export function unjam(args, environment = {}) {
  const child = spawn(process.execPath, ['--import', 'tsx', 'bin/unjam.ts', ...args], {
    cwd: ROOT,
    env: { ...process.env, ...environment },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return { child, output, ended: once(child, 'close').then(([code]) => code) };
}

/** What a local run has left in its folder for temporary files. */
export const leftIn = (folder) => readdirSync(folder).filter((name) => name.startsWith('unjam-'));
