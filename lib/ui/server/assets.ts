import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { BuildOptions } from 'esbuild';

/** It holds the page's sources in a checkout, and their bundle once installed. */
const WEB_FOLDER = join(__dirname, '../web');

export const WEB_BUNDLE = {
  entryPoints: ['main.tsx', 'index.html', 'icon.svg'].map((name) => join(WEB_FOLDER, name)),
  outdir: WEB_FOLDER,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome120', 'firefox121', 'safari17'],
  loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
  logLevel: 'warning',
} satisfies BuildOptions;

/** The page's files by name. */
export type Assets = ReadonlyMap<string, Uint8Array>;

/** A checkout bundles the page at each launch, so that it never serves an old build. */
export async function loadAssets(): Promise<Assets> {
  if (existsSync(join(WEB_FOLDER, 'main.tsx'))) {
    const { build } = await import('esbuild');
    const { outputFiles } = await build({ ...WEB_BUNDLE, write: false });
    return new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
  }
  const read = async (name: string) => [name, await readFile(join(WEB_FOLDER, name))] as const;
  return new Map(await Promise.all((await readdir(WEB_FOLDER)).map(read)));
}
