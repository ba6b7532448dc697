import { promisify } from 'node:util';
import { HOST, speaking } from '../servers.mjs';

const WAIT_MS = 2_000;

export const MESSAGING = {
  grpc: {
    async load() {
      const { Server, ServerCredentials, Client, credentials, status } = await import('@grpc/grpc-js');
      const [path, same] = ['/Orders/Ship', (bytes) => bytes];
      function server(error) {
        const one = new Server();
        one.register(path, (_, reply) => reply(error, Buffer.alloc(0)), same, same, 'unary');
        return promisify(one.bindAsync).call(one, `${HOST}:0`, ServerCredentials.createInsecure());
      }
      function open(port) {
        const client = new Client(`${HOST}:${port}`, credentials.createInsecure());
        const call = promisify(client.makeUnaryRequest).bind(client, path, same, same, Buffer.alloc(0));
        return () => call({ deadline: Date.now() + WAIT_MS });
      }
      const answers = (all) =>
        Object.fromEntries(
          Object.entries(all).map(([name, details]) => [
            name,
            async () => open(await server({ code: status[name], details }))(),
          ]),
        );
      return {
        server,
        open,
        outages: answers({ UNAVAILABLE: 'come back later', RESOURCE_EXHAUSTED: 'Quota exceeded' }),
        mistakes: answers({
          NOT_FOUND: 'no order 503',
          INVALID_ARGUMENT: 'timeout must be positive',
          FAILED_PRECONDITION: 'item unavailable',
        }),
      };
    },
  },

  kafkajs: {
    async load() {
      const { Kafka } = (await import('kafkajs')).default;
      const options = { logLevel: 0, requestTimeout: WAIT_MS, enforceRequestTimeout: true, retry: { retries: 0 } };
      const producer = (port) => new Kafka({ brokers: [`${HOST}:${port}`], ...options }).producer();
      return {
        open: (port) => () => producer(port).connect(),
        mistakes: {
          'no topic': async () => producer(await speaking('')).send({ messages: [] }),
          'no value': async () =>
            producer(await speaking('')).send({ topic: 'orders', messages: [{ key: 'connection lost' }] }),
        },
      };
    },
  },

  amqplib: {
    async load() {
      const { connect } = await import('amqplib');
      return {
        open: (port) => () => connect(`amqp://${HOST}:${port}`, { timeout: WAIT_MS }),
        mistakes: { 'a bad address': async () => connect(`http://${HOST}:${await speaking('')}`) },
      };
    },
  },

  nats: {
    async load() {
      const { connect } = await import('@nats-io/transport-node');
      const info = 'INFO {"server_id":"a","version":"2.10.0","max_payload":100,"headers":true,"proto":1}\r\n';
      const open = (port) => connect({ servers: `${HOST}:${port}`, timeout: WAIT_MS, reconnect: false });
      return {
        server: () => speaking(info, (data) => (data.includes('PING') ? 'PONG\r\n' : '')),
        async open(port) {
          const connection = await open(port);
          return async () => connection.flush();
        },
        outages: { 'no reply': async (port) => (await open(port)).request('orders', '', { timeout: 100 }) },
        mistakes: {
          'no subject': async (port) => (await open(port)).publish(''),
          'too large': async (port) => (await open(port)).publish('orders', 'x'.repeat(503)),
        },
      };
    },
  },

  nodemailer: {
    async load() {
      const { createTransport } = await import('nodemailer');
      const server = (toRecipient = '250 OK') =>
        speaking('220 ready\r\n', (data) => {
          if (data.startsWith('RCPT')) return `${toRecipient}\r\n`;
          if (data.startsWith('DATA')) return '354 go on\r\n';
          return /^(EHLO|MAIL|QUIT)|\r\n\.\r\n$|^\.\r\n$/.test(data) ? '250 OK\r\n' : '';
        });
      const limits = { greetingTimeout: WAIT_MS, socketTimeout: WAIT_MS };
      const open =
        (port, to = 'ann@example.com') =>
        () =>
          createTransport({ host: HOST, port, name: 'test', ...limits }).sendMail({
            from: 'bob@example.com',
            to,
            text: 'hello',
          });
      const answered = (reply) => async () => open(await server(reply))();
      return {
        server,
        open,
        outages: {
          'not available': answered('421 4.3.2 Service not available, closing transmission channel'),
          throttled: answered('454 Throttling failure: Maximum sending rate exceeded.'),
        },
        mistakes: {
          'an unknown mailbox': answered('550 5.1.1 Requested action not taken: mailbox unavailable'),
          'commands out of order': answered('503 5.5.1 Bad sequence of commands'),
          'no recipient': (port) => open(port, '')(),
        },
      };
    },
  },
};
