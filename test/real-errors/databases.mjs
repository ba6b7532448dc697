// Real database servers on loopback, each in a folder that is deleted afterwards. Their programs must be on the PATH.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, HOST } from './servers.mjs';

const NOBODY = 65_534;
/** PostgreSQL refuses to run as root. */
const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

const COMMANDS = {
  postgres: (port) => [
    'initdb -D data -U test -A trust --no-sync',
    `postgres -D data -h ${HOST} -p ${port} -c unix_socket_directories= -c max_connections=300`,
  ],
  mysql: (port, folder) => [
    `mysqld --no-defaults --initialize-insecure --datadir=${folder}/data`,
    `mysqld --no-defaults --datadir=${folder}/data --bind-address=${HOST} --port=${port} --mysqlx=0 --socket=${folder}/s`,
  ],
  redis: (port) => [`redis-server --bind ${HOST} --port ${port}`],
  mongo: (port) => [
    `mongod --dbpath . --bind_ip ${HOST} --port ${port} --nounixsocket --setParameter enableTestCommands=1`,
  ],
};

export async function startDatabase(name) {
  const folder = mkdtempSync(join(tmpdir(), `${name}-`));
  chmodSync(folder, 0o777);
  const port = await freePort();
  const options = { cwd: folder, stdio: 'ignore', ...user };
  const commands = COMMANDS[name](port, folder).map((line) => line.split(' '));
  const [program, ...words] = commands.pop();
  for (const [setUp, ...rest] of commands) execFileSync(setUp, rest, options);
  const server = spawn(program, words, options);
  const exit = once(server, 'exit');
  while (!(await isListening(port))) {
    if (server.exitCode !== null) throw new Error(`${program} ended with code ${server.exitCode}.`);
    await sleep(200);
  }
  await sleep(1_000);
  async function stop() {
    server.kill();
    await exit;
    rmSync(folder, { recursive: true });
  }
  return { port, stop };
}

function isListening(port) {
  const socket = connect(port, HOST);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
