// Saves what each client throws in errors/CLIENT.jsonl. Name some clients to collect only theirs. See README.md.

import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { CLIENTS } from './clients/index.mjs';
import { startDatabase } from './databases.mjs';

const AT_ONCE = 4;

process.chdir(import.meta.dirname);
// No proxy, credential or endpoint of the caller's reaches a client.
const env = { PATH: process.env.PATH, DO_NOT_TRACK: '1', CHECKPOINT_DISABLE: '1', AWS_EC2_METADATA_DISABLED: 'true' };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CLIENTS);

if (names.includes('prisma')) {
  // Prisma downloads its engine for migrations unless it is given a file, though `generate` does not run it.
  execFileSync('node_modules/.bin/prisma', ['generate'], {
    env: { ...env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath },
  });
}

/** The clients of one database take turns, since some cases make the whole server misbehave. */
async function collect(group) {
  const { database } = CLIENTS[group[0]];
  const server = database && (await startDatabase(database));
  try {
    for (const name of group) {
      const { stdout, stderr } = await promisify(execFile)(
        process.execPath,
        ['provoke.mjs', name, server?.port ?? ''],
        { env },
      );
      const lines = stdout.split('\n').filter((line) => line.startsWith('{"client"'));
      writeFileSync(`errors/${name}.jsonl`, `${lines.sort().join('\n')}\n`);
      console.log(
        [`${name}: ${lines.length} errors`, ...stderr.split('\n').filter((line) => line.startsWith(`${name}, `))].join(
          '\n  ',
        ),
      );
    }
  } finally {
    await server?.stop();
  }
}

mkdirSync('errors', { recursive: true });
const groups = new Map();
for (const name of names) {
  const key = CLIENTS[name].database ?? name;
  groups.set(key, [...(groups.get(key) ?? []), name]);
}
const waiting = groups.values();
const work = async () => {
  for (const group of waiting) await collect(group);
};
await Promise.all(Array.from({ length: AT_ONCE }, work));
