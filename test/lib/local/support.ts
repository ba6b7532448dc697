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

const children = [];
afterEach(() => {
  for (const child of children.splice(0)) child.kill();
});

/**
 * Starts the real command. `output` grows as it prints, and `ended` gives its exit code. `waitFor` fails at once if the
 * command ends first.
 */
export function unjam(args, environment = {}, program = ['--import', 'tsx', 'bin/unjam.ts']) {
  const child = spawn(process.execPath, [...program, ...args], { cwd: ROOT, env: { ...process.env, ...environment } });
  children.push(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  let hasEnded = false;
  const ended = once(child, 'close').then(([code]) => {
    hasEnded = true;
    return code;
  });
  async function waitFor(condition) {
    await until(() => hasEnded || condition());
    if (!condition()) throw new Error(`unjam ended before ${condition}:\n${output.stderr}`);
  }
  return { child, output, ended, waitFor };
}

/** What a local run has left in its folder for temporary files. */
export const leftIn = (folder) => readdirSync(folder).filter((name) => name.startsWith('unjam-'));
