import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, saveSamples } from '../support/manual.js';

/** Saves a page's samples until the tests of this file end. Gives a function from a sample's name to its path. */
export function useSamples(page) {
  // Inside the checkout, so that the samples find its packages.
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, '.cache/samples-'));
  saveSamples(page, folder);
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name) => join(folder, name);
}
