// The last step of `npm run build`. It bundles the page and the server's libraries into dist/, with their licences.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync, type Metafile } from 'esbuild';
import { WEB_BUNDLE } from './server/assets.js';

const OUTPUT = 'dist/lib/ui';

function packagesIn({ inputs }: Metafile): string[] {
  return Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
}

function licenceOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file, so it cannot be bundled.`);
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
}

const web = buildSync({ ...WEB_BUNDLE, outdir: join(OUTPUT, 'web'), metafile: true });
const server = buildSync({
  entryPoints: [join(__dirname, 'server/vendor.ts')],
  outdir: join(OUTPUT, 'server'),
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  metafile: true,
});
const packages = new Set([web, server].flatMap(({ metafile }) => packagesIn(metafile)).sort());
writeFileSync(join(OUTPUT, 'LICENSES.txt'), [...packages].map(licenceOf).join(`\n${'-'.repeat(80)}\n\n`));
