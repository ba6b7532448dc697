const { execFileSync } = require('node:child_process');
const { mkdirSync } = require('node:fs');
const { join } = require('node:path');

/** Packs once for all test files. Packing rebuilds dist/, so two of them could not do it at the same time. */
module.exports = (_, { rootDir }) => {
  const folder = join(rootDir, '.cache/package');
  mkdirSync(folder, { recursive: true });
  const output = execFileSync('npm', ['pack', '--json', '--silent', '--pack-destination', folder], { cwd: rootDir });
  process.env.TARBALL = join(folder, JSON.parse(output)[0].filename);
};
