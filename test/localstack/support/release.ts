import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../support/manual.js';

/** A folder with this project as it was at `commit`, and with today's packages. It goes after this file's tests. */
export function checkoutOf(commit: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'unjam-release-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const archive = join(folder, 'release.tar');
  try {
    execFileSync('git', ['archive', '--output', archive, commit], { cwd: ROOT });
  } catch (cause) {
    throw new Error(`This test needs the commit ${commit}. In a shallow clone, run "git fetch --unshallow".`, {
      cause,
    });
  }
  execFileSync('tar', ['-xf', archive], { cwd: folder });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}
