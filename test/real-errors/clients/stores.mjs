import { freePort, HOST, speaking } from '../servers.mjs';

const WAIT_MS = 2_000;

/** `connect(port)` gives a function that sends a command. */
const redisClient = (load) => ({
  database: 'redis',
  async load() {
    const { connect, outages } = await load();
    const sending =
      (...commands) =>
      async (port) => {
        const send = await connect(port);
        for (const command of commands) await send(command);
      };
    const during = (fault, command, cure) => async (port) => {
      const send = await connect(port);
      await send(fault);
      await send(command).finally(() => send(cure));
    };
    const replying = (text) => async () => {
      const each = (data) => `-${text}\r\n`.repeat(data.match(/^\*\d/gm).length);
      await sending(['get', 'a'])(await speaking('', each));
    };
    return {
      async open(port) {
        const send = await connect(port);
        return () => send(['get', 'a']);
      },
      outages: {
        'a writer that has become a replica': during(
          ['replicaof', HOST, `${await speaking('')}`],
          ['set', 'a', '1'],
          ['replicaof', 'no', 'one'],
        ),
        'out of memory': during(
          ['config', 'set', 'maxmemory', '1'],
          ['set', 'a', '1'],
          ['config', 'set', 'maxmemory', '0'],
        ),
        'starting up': replying('LOADING Redis is loading the dataset in memory'),
        'a cluster that is down': replying('CLUSTERDOWN The cluster is down'),
        'too many connections': replying('ERR max number of clients reached'),
        ...outages,
      },
      mistakes: {
        'the wrong type': sending(['set', 'a', 'x'], ['lpush', 'a', 'connection refused']),
        'text for a number': sending(['set', 'a', 'x'], ['incr', 'a']),
        'an unknown command': sending(['sett', 'a', 'Service Unavailable']),
        'a bad timeout': sending(['blpop', 'list', '-1']),
      },
    };
  },
});

/** `connect(port)` gives a function that inserts a document. */
const mongoClient = (load) => ({
  database: 'mongo',
  async load() {
    const { MongoClient } = await import('mongodb');
    const url = (port) => `mongodb://${HOST}:${port}/test?directConnection=true&retryWrites=false`;
    const limits = { serverSelectionTimeoutMS: WAIT_MS, connectTimeoutMS: WAIT_MS, socketTimeoutMS: WAIT_MS };
    const connect = await load(url, limits);
    const failing = (errorCode) => async (port) => {
      const insert = await connect(port);
      const failPoint = {
        configureFailPoint: 'failCommand',
        mode: { times: 1 },
        data: { failCommands: ['insert'], errorCode },
      };
      await new MongoClient(url(port)).db('admin').command(failPoint);
      await insert({});
    };
    return {
      async open(port) {
        const insert = await connect(port);
        return () => insert({});
      },
      outages: {
        'a writer that has become a replica': failing(10_107),
        'shutting down': failing(91),
        'an election': failing(11_602),
      },
      mistakes: {
        async 'a repeated key'(port) {
          const insert = await connect(port);
          for (const _ of [1, 2]) await insert({ _id: 'secret: connection refused' });
        },
        'a bad id': async (port) => (await connect(port))({ _id: ['connection timed out'] }),
        'a type mismatch, whose code is 14': failing(14),
      },
    };
  },
});

export const STORES = {
  ioredis: redisClient(async () => {
    const { default: Redis } = await import('ioredis');
    const open = (port, options) => new Redis({ host: HOST, port, ...options }).on('error', () => {});
    const refused = (options) => async () => open(await freePort(), options).get('a');
    return {
      connect(port) {
        const redis = open(port, { maxRetriesPerRequest: 1, commandTimeout: WAIT_MS });
        return (command) => redis.call(...command);
      },
      outages: {
        'refused, with no reconnecting': refused({ retryStrategy: () => null }),
        'refused, with no offline queue': refused({ enableOfflineQueue: false }),
      },
    };
  }),

  redis: redisClient(async () => {
    const { createClient } = await import('redis');
    return {
      async connect(port) {
        const socket = { host: HOST, port, socketTimeout: WAIT_MS, reconnectStrategy: false };
        const redis = await createClient({ socket })
          .on('error', () => {})
          .connect();
        return (command) => redis.sendCommand(command);
      },
    };
  }),

  mongodb: mongoClient(async (url, limits) => {
    const { MongoClient } = await import('mongodb');
    return async (port) => {
      const orders = (await MongoClient.connect(url(port), limits)).db().collection('orders');
      return (document) => orders.insertOne(document);
    };
  }),

  mongoose: mongoClient(async (url, limits) => {
    const { default: mongoose } = await import('mongoose');
    const schema = new mongoose.Schema(
      { _id: { type: String, default: () => crypto.randomUUID() } },
      { bufferTimeoutMS: WAIT_MS },
    );
    return async (port) => {
      const orders = (await mongoose.createConnection(url(port), limits).asPromise()).model('order', schema);
      return (document) => orders.create(document);
    };
  }),

  mysql2: {
    database: 'mysql',
    async load() {
      const { default: mysql } = await import('mysql2/promise');
      const connect = (port, user = 'root') =>
        mysql.createConnection({ host: HOST, port, user, connectTimeout: WAIT_MS });
      const running =
        (...statements) =>
        async (port) => {
          const db = await connect(port);
          await db.query('create database if not exists test');
          await db.query('create table if not exists test.users (email varchar(30) primary key, timeout int)');
          for (const sql of statements) await db.query(sql);
        };
      const repeated = "insert into test.users values ('secret: connection refused', 1)";
      return {
        async open(port) {
          const db = await connect(port);
          return () => db.query({ sql: 'select 1', timeout: WAIT_MS });
        },
        outages: {
          async 'too many connections'(port) {
            await running('create user crowded with max_user_connections 1')(port);
            for (const _ of [1, 2]) await connect(port, 'crowded');
          },
          'a writer that has become a replica': running('set global super_read_only = 1', repeated),
        },
        mistakes: {
          'a repeated key': running(repeated, repeated),
          'text for a number': running("insert into test.users values ('a', 'Service Unavailable')"),
          'an unknown column': running('select connection_timeout from test.users'),
          'a syntax error': running("select timeout, from test.users where email = 'connection lost'"),
        },
      };
    },
  },

  tedious: {
    async load() {
      const { Connection } = await import('tedious');
      const authentication = { type: 'default', options: { userName: 'test', password: 'test' } };
      const connect = (port) =>
        new Connection({ server: HOST, authentication, options: { port, connectTimeout: WAIT_MS } });
      return {
        open: (port) => () => new Promise((_, reject) => connect(port).connect(reject)),
        mistakes: { 'a bad port': async () => connect(503_000) },
      };
    },
  },
};
