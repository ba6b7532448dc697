// Small servers on loopback. They end with the process of the client that uses them.

import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';

export const HOST = '127.0.0.1';

export async function listen(server) {
  await once(server.listen(0, HOST), 'listening');
  return server.address().port;
}

export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** Sends `greeting`, and then what `reply` makes of each piece of data. */
export function speaking(greeting, reply = () => '') {
  const serve = (socket) =>
    socket
      .on('error', () => {})
      .on('data', (data) => socket.write(reply(`${data}`)))
      .write(greeting);
  return listen(createServer(serve));
}

/** Answers every request alike. A body that is not text goes as JSON. */
export function answering(status, body, headers = {}) {
  const [type, text] = typeof body === 'string' ? ['text/html', body] : ['application/json', JSON.stringify(body)];
  const all = { 'content-type': type, ...headers };
  return listen(createHttpServer((_, response) => response.writeHead(status, all).end(text)));
}

/** Passes connections on to `target` until it is told to `cut`, `reset` or `stall` them, or to `stop`. */
export async function relay(target) {
  const sockets = new Set();
  let fault;
  const strike = (socket) => ({ cut: () => socket.end(), reset: () => socket.resetAndDestroy() })[fault]?.();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    if (fault) return void setTimeout(strike, 100, socket.resume());
    const upstream = connect(target, HOST).on('error', () => socket.destroy());
    upstream.pipe(socket);
    socket.on('data', (data) => (fault ? strike(socket) : upstream.write(data))).on('close', () => upstream.destroy());
  });
  return {
    port: await listen(server),
    fail(how) {
      fault = how;
      if (how !== 'stop') return;
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
