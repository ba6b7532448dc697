import { STATUS_CODES } from 'node:http';
import { answering, HOST } from '../servers.mjs';

export const WAIT_MS = 2_000;
export const timedFetch = (url, options) => fetch(url, { ...options, signal: AbortSignal.timeout(WAIT_MS) });

const MISTAKES = {
  400: "Invalid value for timeout: 'connection refused'",
  401: 'Invalid API key provided',
  404: 'No such order: 503',
  422: 'The item is unavailable',
};
const OUTAGES = { 429: 'Slow down, please', 503: 'Please come back later' };
const GATEWAY_PAGE = '<html><head><title>Sorry</title></head><body>Something went wrong</body></html>';

/**
 * A client of a stand-in for an HTTP API. `load` gives `connect(url)`, which gives a function that makes one call.
 * `body(status, message)` is the API's form of an error, and `more` has its own cases as `[isOutage, status, body]`.
 */
export const httpClient = (load, { body = (_, message) => ({ message }), ok = {}, headers, more = {} } = {}) => ({
  async load() {
    const connect = await load();
    const open = (port) => {
      const call = connect(`http://${HOST}:${port}`);
      return async () => call();
    };
    const answered = (status, reply) => async () => open(await answering(status, reply, headers))();
    const usual = (messages) =>
      Object.entries(messages).map(([status, text]) => [`status ${status}`, answered(+status, body(+status, text))]);
    const own = (wanted) =>
      Object.entries(more).flatMap(([title, [isOutage, ...reply]]) =>
        isOutage === wanted ? [[title, answered(...reply)]] : [],
      );
    const gateway = [502, 504].map((status) => [`${STATUS_CODES[status]}, as a page`, answered(status, GATEWAY_PAGE)]);
    return {
      open,
      server: () => answering(200, ok, headers),
      outages: Object.fromEntries([...usual(OUTAGES), ...gateway, ...own(true)]),
      mistakes: Object.fromEntries([...usual(MISTAKES), ...own(false)]),
    };
  },
});

const byDefault = async (name) => (await import(name)).default;

export const HTTP = {
  fetch: httpClient(() => (url) => async () => {
    const reply = await fetch(url, { signal: AbortSignal.timeout(WAIT_MS) });
    if (!reply.ok) throw new Error(`the carrier answered ${reply.status}`);
    await reply.json();
  }),

  axios: httpClient(async () => {
    const axios = await byDefault('axios');
    return (url) => () => axios.get(url, { timeout: WAIT_MS, proxy: false });
  }),

  got: httpClient(async () => {
    const got = await byDefault('got');
    return (url) => () => got.post(url, { timeout: { request: WAIT_MS } });
  }),

  ky: httpClient(async () => {
    const ky = await byDefault('ky');
    return (url) => () => ky.post(url, { timeout: WAIT_MS }).json();
  }),

  'node-fetch': httpClient(async () => {
    const fetch = await byDefault('node-fetch');
    return (url) => async () => {
      const reply = await fetch(url, { timeout: WAIT_MS });
      if (!reply.ok) throw new Error(`HTTP Error Response: ${reply.status} ${reply.statusText}`);
      await reply.json();
    };
  }),

  superagent: httpClient(async () => {
    const superagent = await byDefault('superagent');
    return (url) => () => superagent.get(url).timeout(WAIT_MS);
  }),

  'graphql-request': httpClient(
    async () => {
      const { request } = await import('graphql-request');
      const query = {
        document: 'query ($note: String) { order(note: $note) { timeout } }',
        variables: { note: 'Service Unavailable' },
      };
      return (url) => () => request({ url, ...query, signal: AbortSignal.timeout(WAIT_MS) });
    },
    { body: (_, message) => ({ errors: [{ message }] }), ok: { data: {} } },
  ),
};
