// Each client is real and is pointed at loopback. The replies are stand-ins, in the form of each API's errors.

import { HOST } from '../servers.mjs';
import { httpClient, timedFetch, WAIT_MS } from './http.mjs';

const aws = (type, message) => ({ __type: `com.amazonaws.dynamodb.v20120810#${type}`, message });
const postgrest = (code, message) => ({ code, message, details: null, hint: null });

export const APIS = {
  stripe: httpClient(
    async () => {
      const { default: Stripe } = await import('stripe');
      const options = { host: HOST, protocol: 'http', timeout: WAIT_MS, maxNetworkRetries: 0, telemetry: false };
      return (url) => () => new Stripe('sk_test_dummy', { ...options, port: new URL(url).port }).customers.create();
    },
    {
      body: (status, message) => ({ error: { type: status < 500 ? 'invalid_request_error' : 'api_error', message } }),
      more: {
        'a declined card': [
          false,
          402,
          { error: { type: 'card_error', code: 'card_declined', message: 'Your card was declined.' } },
        ],
      },
    },
  ),

  openai: httpClient(
    async () => {
      const { default: OpenAI } = await import('openai');
      return (baseURL) => () =>
        new OpenAI({ baseURL, apiKey: 'dummy', timeout: WAIT_MS, maxRetries: 0 }).models.retrieve('a');
    },
    { body: (_, message) => ({ error: { message, type: 'invalid_request_error', param: null, code: null } }) },
  ),

  anthropic: httpClient(
    async () => {
      const { default: Anthropic } = await import('@anthropic-ai/sdk');
      return (baseURL) => () =>
        new Anthropic({ baseURL, apiKey: 'dummy', timeout: WAIT_MS, maxRetries: 0 }).models.retrieve('a');
    },
    {
      body: (_, message) => ({ type: 'error', error: { type: 'api_error', message } }),
      more: { overloaded: [true, 529, { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }] },
    },
  ),

  twilio: httpClient(
    async () => {
      const { default: twilio } = await import('twilio');
      return (baseUrl) => {
        const client = twilio('ACdummy', 'dummy', { timeout: WAIT_MS });
        client.api.baseUrl = baseUrl;
        return () => client.messages.create({ to: '+15005550006', from: '+15005550006', body: 'hello' });
      };
    },
    { body: (status, message) => ({ code: 20_000 + status, message, status }) },
  ),

  slack: httpClient(
    async () => {
      const { WebClient } = await import('@slack/web-api');
      const options = { timeout: WAIT_MS, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
      return (slackApiUrl) => () => new WebClient('dummy', { slackApiUrl, ...options }).auth.test();
    },
    {
      ok: { ok: true },
      headers: { 'retry-after': '1' },
      more: {
        'unavailable, with status 200': [true, 200, { ok: false, error: 'service_unavailable' }],
        'an unknown channel': [false, 200, { ok: false, error: 'channel_not_found' }],
      },
    },
  ),

  octokit: httpClient(
    async () => {
      const { Octokit } = await import('@octokit/rest');
      return (baseUrl) => () => new Octokit({ baseUrl, request: { fetch: timedFetch } }).users.getAuthenticated();
    },
    { more: { 'a rate limit, with status 403': [true, 403, { message: 'API rate limit exceeded for user ID 1.' }] } },
  ),

  sendgrid: httpClient(
    async () => {
      const { MailService } = (await import('@sendgrid/mail')).default;
      return (baseUrl) => {
        const mail = new MailService();
        mail.setApiKey('SG.dummy');
        mail.setTimeout(WAIT_MS);
        mail.client.setDefaultRequest('baseUrl', baseUrl);
        return () => mail.send({ to: 'ann@example.com', from: 'bob@example.com', subject: 'hello', text: 'hello' });
      };
    },
    { body: (_, message) => ({ errors: [{ message, field: null }] }) },
  ),

  elasticsearch: httpClient(
    async () => {
      const { Client } = await import('@elastic/elasticsearch');
      return (node) => {
        const client = new Client({ node, requestTimeout: WAIT_MS, maxRetries: 0, enableMetaHeader: false });
        return () => client.search({ index: 'orders' });
      };
    },
    {
      body: (status, reason) => ({ error: { type: 'exception', reason }, status }),
      headers: { 'x-elastic-product': 'Elasticsearch' },
    },
  ),

  supabase: httpClient(
    async () => {
      // The part of supabase-js that speaks to the database. It returns its error, which is then thrown as it is.
      const { PostgrestClient } = await import('@supabase/postgrest-js');
      return (url) => async () => {
        const { error } = await new PostgrestClient(url, { fetch: timedFetch }).from('orders').insert({});
        if (error) throw error;
      };
    },
    {
      body: (status, message) =>
        status === 503
          ? postgrest('PGRST001', 'Database client error. Retrying the connection.')
          : postgrest('P0001', message),
      more: {
        'no free connection': [
          true,
          504,
          postgrest('PGRST003', 'Timed out acquiring connection from connection pool.'),
        ],
      },
    },
  ),

  'aws-sdk': httpClient(
    async () => {
      const { DynamoDB } = await import('@aws-sdk/client-dynamodb');
      const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
      return (endpoint) => {
        const requestHandler = { requestTimeout: WAIT_MS, throwOnRequestTimeout: true };
        const client = new DynamoDB({ endpoint, region: 'us-east-1', credentials, maxAttempts: 1, requestHandler });
        return () => client.getItem({ TableName: 'orders', Key: {} });
      };
    },
    {
      body: (status, message) => aws(status < 429 ? 'ValidationException' : 'Unlisted', message),
      more: {
        'a throttle': [
          true,
          400,
          aws('ProvisionedThroughputExceededException', 'The level of throughput was exceeded.'),
        ],
        'status 500': [true, 500, aws('InternalServerError', 'Internal server error')],
        'a failed condition': [false, 400, aws('ConditionalCheckFailedException', 'The conditional request failed')],
      },
    },
  ),
};
