// `unjam ui` in Chromium, on a small and a large queue: how soon it answers, and what it costs to leave open.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { offlineEnvironment } from '../../lib/local/offline.js';
import { addPastLetters, type PastLetter } from '../../lib/local/past-letters.js';
import { type Call, readCall } from '../../lib/local/server/calls.js';
import { forward } from '../../lib/local/server/forward.js';
import { close, listen } from '../../lib/local/server/loopback.js';
import { type LocalServer, startServer } from '../../lib/local/server.js';
import { figure, median, medianOf, range, timed } from '../measure.js';
import type { Table } from '../page.js';
import { withServedPage } from '../served-page.js';
import { holdGroups } from './groups.js';
import { UNJAM } from './scaling.js';

/** Stuck groups and dead letters. */
const SIZES = [
  [10, 50],
  [5_000, 10_000],
] as const;

const ERRORS = ['Error: order N has no stock', 'Error: card N was declined', 'TypeError: price is undefined'];
const LEAST_WATCH_MS = 60_000;
/** Dollars in us-east-1, with no free tier. */
const PRICES = { sqsCall: 0.5e-6, readUnit: 0.125e-6, byteOut: 0.09e-9 };

async function fill(server: LocalServer, groups: number, letters: number): Promise<string> {
  const deadLetterQueue = server.sqs.createQueue('dead-letters.fifo');
  const queue = server.sqs.createQueue('queue.fifo', { redrive: { deadLetterQueue, maxReceiveCount: 5 } });
  await server.createLedger('ledger');
  await holdGroups(server, queue, groups);
  const past = range(letters).map((index): PastLetter => {
    const error = String(ERRORS[index % ERRORS.length]).replace('N', `${index}`);
    const at = new Date(Date.now() - (letters - index) * 8_000).toISOString();
    const verdict = { reason: 'attempts-exhausted', error, attempts: 3, at } as const;
    return { id: `letter-${index}`, groupId: `g${index % (letters / 10)}`, body: `${index}`, verdict };
  });
  await addPastLetters({ server, queue, deadLetterQueue, ledgerTable: 'ledger' }, past);
  return server.sqs.urlOf(queue);
}

/** Resolves in the first frame in which the view has this text. Playwright's own waits look too seldom to be timed. */
function shown(tab: Page, text: string): Promise<unknown> {
  return tab.evaluate(`new Promise((resolve) => {
    const look = () => document.querySelector('main')?.textContent.includes(${JSON.stringify(text)}) ? resolve() : requestAnimationFrame(look);
    look();
  })`);
}

/** The overview is usable when it lists the causes of both kinds. */
async function openOverview(tab: Page, url: string): Promise<void> {
  await tab.goto(url, { waitUntil: 'domcontentloaded' });
  await Promise.all([shown(tab, 'cannot apply it'), shown(tab, 'has no stock')]);
}

/** The median for a filter of the slower list. Each filter is new, so that the page has not kept its answer. */
async function filterMs(tab: Page): Promise<number> {
  const lists = [
    ['Stuck groups', 'Group', (index: number) => `account-${index}`],
    ['Dead letters', 'Error text', (index: number) => `card ${3 * index + 1} `],
  ] as const;
  const medians: number[] = [];
  for (const [view, label, filterOf] of lists) {
    await tab.getByRole('navigation', { name: 'Views' }).getByText(view).click();
    const input = tab.getByLabel(label, { exact: true });
    const times: number[] = [];
    for (const index of range(7)) {
      await input.fill('matches nothing');
      await shown(tab, 'Nothing matches');
      times.push(await timed(() => input.fill(filterOf(index)).then(() => shown(tab, 'Group and error'))));
    }
    medians.push(median(times));
  }
  return Math.max(...medians);
}

function dollarsFor({ service, action, input }: Call, bytes: number): number {
  // A query of the index costs half a unit for each 4 KB, and a consistent read a unit for each key.
  const units = action === 'Query' ? Math.ceil(bytes / 4096) / 2 : (JSON.stringify(input).match(/"id"/g)?.length ?? 0);
  const request = service === 'sqs' ? PRICES.sqsCall : service === 'dynamodb' ? units * PRICES.readUnit : 0;
  return request + bytes * PRICES.byteOut;
}

/** Stands between the command and the local server, and adds up the calls. */
async function startMeter(server: LocalServer) {
  const used = { calls: 0, bytes: 0, dollars: 0 };
  const proxy = createServer(async (request, response) => {
    const [body, { socket }] = [await buffer(request), request];
    const [call, before] = [readCall(request, body), socket.bytesWritten];
    await Promise.all([once(response, 'close'), forward(request, body, response, new URL(server.endpoint))]);
    const bytes = socket.bytesWritten - before;
    Object.assign(used, {
      calls: used.calls + 1,
      bytes: used.bytes + bytes,
      dollars: used.dollars + (call ? dollarsFor(call, bytes) : 0),
    });
  });
  return { used, endpoint: await listen(proxy), stop: () => close(proxy) };
}

/** Waits until the page has had the lists read anew, at least a minute from now, so that it spans whole rounds. */
async function watchWholeRounds(tab: Page): Promise<void> {
  const from = Date.now() + LEAST_WATCH_MS;
  const isReadAnew = (status: { stuck: { value: { asOf: string } } }) => Date.parse(status.stuck.value.asOf) > from;
  await tab.waitForResponse(async (reply) => reply.url().endsWith('/status') && isReadAnew(await reply.json()), {
    timeout: 0,
  });
}

async function measure(groups: number, letters: number): Promise<(string | number)[]> {
  const server = await startServer();
  const meter = await startMeter(server);
  try {
    const queueUrl = await fill(server, groups, letters);
    const args = [UNJAM, 'ui', '--queue-url', queueUrl, '--ledger-table', 'ledger'];
    const through = (endpoint: string) => ({ args, env: offlineEnvironment(endpoint) });

    const filters: number[] = [];
    const overviewMs = await medianOf(3, () =>
      withServedPage(through(server.endpoint), async (tab, url) => {
        const ms = await timed(() => openOverview(tab, url));
        filters.push(await filterMs(tab));
        return ms;
      }),
    );
    const perHour = await withServedPage(through(meter.endpoint), async (tab, url) => {
      await openOverview(tab, url);
      Object.assign(meter.used, { calls: 0, bytes: 0, dollars: 0 });
      const hours = (await timed(() => watchWholeRounds(tab))) / 3_600_000;
      const { calls, bytes, dollars } = meter.used;
      return [Math.round(calls / hours), Math.round(bytes / hours / 1e6), `$${(dollars / hours).toFixed(3)}`];
    });
    return [
      `${figure(groups)} and ${figure(letters)}`,
      Math.round(overviewMs),
      Math.round(median(filters)),
      ...perHour,
    ];
  } finally {
    await Promise.all([meter.stop(), server.stop()]);
  }
}

export async function openPage(): Promise<Table> {
  const rows: (string | number)[][] = [];
  for (const [groups, letters] of SIZES) rows.push(await measure(groups, letters));
  const header = ['Stuck groups and dead letters', 'Overview (ms)', 'Filter (ms)'];
  return [[...header, 'AWS calls an hour', 'MB an hour', 'Cost of an hour'], rows];
}
