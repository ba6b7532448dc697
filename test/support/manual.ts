import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const ROOT = join(__dirname, '../..');

export const page = (name) => readFileSync(resolve(ROOT, 'docs', name), 'utf8');

/** The code blocks of one language on a page of the manual. */
export const samples = (name, language) =>
  [...page(name).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms'))].map(([, code]) => code);

/** Saves a page's TypeScript samples, each under the path on its first line if it has one. Returns the paths. */
export function saveSamples(name, folder) {
  return samples(name, 'ts').map((code, index) => {
    const path = join(folder, code.match(/^\/\/ (\S+\.ts)\n/)?.[1] ?? `sample-${index + 1}.ts`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
    return path;
  });
}
