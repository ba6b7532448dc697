import { setTimeout as sleep } from 'node:timers/promises';
import { HOST, speaking } from '../servers.mjs';

const WAIT_MS = 2_000;
const settings = (port, user = 'test') => ({ host: HOST, port, user, database: 'postgres' });
const pooled = (port, user) => ({
  ...settings(port, user),
  max: 1,
  connectionTimeoutMillis: WAIT_MS,
  query_timeout: WAIT_MS,
});

const SCHEMA = `
  drop table if exists users;
  create table users (id int primary key, email text not null unique, note text, timeout int check (timeout > 0));
  insert into users values (1, 'ann@example.com'), (2, 'bob'), (3, 'Connection refused'), (4, 'it''s 503');
  drop role if exists crowded, replica;
  create role crowded superuser login;
  alter role crowded nosuperuser connection limit 0;
  create role replica superuser login;
  alter role replica set default_transaction_read_only = on`;

/** Rows of 1.2 KB whose email is taken. Their text sounds like an outage. */
const note = (word) => `${word}: the carrier answered 503 Service Unavailable, connect ECONNREFUSED. `.repeat(16);
const REPEATED = ['ann@example.com', 'bob', 'Connection refused', "it's 503"].map((email, index) => ({
  id: 10 + index,
  email,
  note: note(['secret-north', 'secret-east', 'secret-south', 'secret-west'][index]),
  timeout: 30,
}));

function refusing(code, message) {
  const fields = `SFATAL\0C${code}\0M${message}\0\0`;
  return speaking('', () => `E\0\0\0${String.fromCharCode(fields.length + 4)}${fields}`);
}

/** `connect(port, user)` gives `{ query(sql), insert(row) }`. Beside it are the cases that only this client has. */
const client = (load) => ({
  database: 'postgres',
  async load() {
    const { default: pg } = await import('pg');
    const { connect, outages, mistakes } = await load(pg);
    const admin = new pg.Pool(settings(Number(process.argv[3])));
    await admin.query(SCHEMA);
    const query = (sql, user) => async (port) => (await connect(port, user)).query(sql);
    const insert = (row, user) => async (port) => (await connect(port, user)).insert(row);
    return {
      async open(port) {
        const db = await connect(port);
        return async () => db.query('select 1');
      },
      outages: {
        'too many connections': query('select 1', 'crowded'),
        'a writer that has become a replica': insert({ id: 9, email: 'new' }, 'replica'),
        'shut down during a query': query('select pg_terminate_backend(pg_backend_pid())'),
        'starting up': async () => query('select 1')(await refusing('57P03', 'the database system is starting up')),
        async 'no free connection in the pool'(port) {
          const db = await connect(port);
          Promise.resolve(db.query('select pg_sleep(4)')).catch(() => {});
          await sleep(50);
          await db.query('select 1');
        },
        ...outages,
      },
      mistakes: {
        ...Object.fromEntries(REPEATED.map((row, index) => [`a repeated key ${index + 1}`, insert(row)])),
        'a broken check': insert({ id: 20, email: 'c', note: note('secret'), timeout: -1 }),
        'a missing value': insert({ id: 21, email: null, note: note('secret') }),
        'text for a number': insert({ id: 22, email: 'd', timeout: 'connection timed out' }),
        'a number out of range': insert({ id: 23, email: 'e', timeout: 503_000_000_000 }),
        'an unknown column': query("select connection_timeout from users where note = 'connection refused'"),
        'a syntax error': query('select timeout, from users where status = 503'),
        'a division by zero': query('select 503 / 0 as unavailable'),
        ...mistakes,
      },
    };
  },
});

const INSERT = 'insert into users values ($1, $2, $3, $4)';
const valuesOf = ({ id, email, note = null, timeout = null }) => [id, email, note, timeout];

export const POSTGRES = {
  pg: client(async (pg) => ({
    connect(port, user) {
      const pool = new pg.Pool(pooled(port, user));
      return { query: (sql) => pool.query(sql), insert: (row) => pool.query(INSERT, valuesOf(row)) };
    },
    outages: {
      async 'a client that is reused after a cut'(port) {
        const one = new pg.Client(settings(port)).on('error', () => {});
        await one.connect();
        await one.query('select pg_terminate_backend(pg_backend_pid())').catch(() => sleep(200));
        await one.query('select 1');
      },
    },
  })),

  'postgres.js': client(async () => {
    const { default: postgres } = await import('postgres');
    return {
      connect(port, user) {
        const sql = postgres({ ...settings(port, user), max: 1, connect_timeout: WAIT_MS / 1000 });
        return { query: (text) => sql.unsafe(text), insert: (row) => sql`insert into users ${sql(row)}` };
      },
    };
  }),

  knex: client(async () => {
    const { default: knex } = await import('knex');
    return {
      connect(port, user) {
        const limits = { pool: { min: 0, max: 1 }, acquireConnectionTimeout: WAIT_MS };
        const db = knex({ client: 'pg', connection: settings(port, user), ...limits });
        return { query: (sql) => db.raw(sql).timeout(3 * WAIT_MS), insert: (row) => db('users').insert(row) };
      },
    };
  }),

  sequelize: client(async () => {
    const { Sequelize, INTEGER, TEXT } = await import('sequelize');
    return {
      connect(port, user = 'test') {
        const db = new Sequelize(`postgres://${user}@${HOST}:${port}/postgres`, {
          logging: false,
          pool: { max: 1, acquire: WAIT_MS },
          dialectOptions: { query_timeout: 3 * WAIT_MS },
        });
        const columns = { email: { type: TEXT, allowNull: false }, note: TEXT, timeout: INTEGER };
        const users = db.define('users', columns, { timestamps: false });
        return { query: (sql) => db.query(sql), insert: (row) => users.create(row) };
      },
    };
  }),

  drizzle: client(async (pg) => {
    const { drizzle } = await import('drizzle-orm/node-postgres');
    const { pgTable, integer, text } = await import('drizzle-orm/pg-core');
    const users = pgTable('users', { id: integer(), email: text(), note: text(), timeout: integer() });
    return {
      connect(port, user) {
        const db = drizzle({ client: new pg.Pool(pooled(port, user)) });
        return { query: (sql) => db.execute(sql), insert: (row) => db.insert(users).values(row) };
      },
    };
  }),

  prisma: client(async () => {
    const { PrismaClient } = (await import('@prisma/client')).default;
    const { PrismaPg } = await import('@prisma/adapter-pg');
    const open = (port, user) => new PrismaClient({ adapter: new PrismaPg(pooled(port, user)) });
    return {
      connect(port, user) {
        const db = open(port, user);
        const query = (sql) => (sql === 'select 1' ? db.users.count() : db.$executeRawUnsafe(sql));
        return { query, insert: (data) => db.users.create({ data }) };
      },
      mistakes: { 'a missing row': (port) => open(port).users.findUniqueOrThrow({ where: { id: 503 } }) },
    };
  }),

  typeorm: client(async () => {
    const { DataSource, EntitySchema } = await import('typeorm');
    const [int, text] = [{ type: 'int' }, { type: 'text' }];
    const columns = { id: { ...int, primary: true }, email: text, note: text, timeout: int };
    const entities = [new EntitySchema({ name: 'users', columns })];
    const open = (port, user) => new DataSource({ type: 'postgres', extra: pooled(port, user), entities }).initialize();
    return {
      async connect(port, user) {
        const db = await open(port, user);
        return { query: (sql) => db.query(sql), insert: (row) => db.getRepository('users').insert(row) };
      },
      mistakes: {
        'a missing row': async (port) =>
          (await open(port)).getRepository('users').findOneByOrFail({ note: 'Service Unavailable' }),
      },
    };
  }),

  kysely: client(async (pg) => {
    const { Kysely, PostgresDialect, sql } = await import('kysely');
    return {
      connect(port, user) {
        const db = new Kysely({ dialect: new PostgresDialect({ pool: new pg.Pool(pooled(port, user)) }) });
        return {
          query: (text) => sql.raw(text).execute(db),
          insert: (row) => db.insertInto('users').values(row).execute(),
        };
      },
    };
  }),
};
