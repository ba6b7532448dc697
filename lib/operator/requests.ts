// Requests and filters may come from plain JavaScript or over HTTP. A misspelt filter must not select everything.

import { type Check, type Checks, checkOptions, isNumber, isWhole, refuse } from '../../lambda/core/checks.js';
import { problemWith } from '../sqs/validate.js';
import { checking } from './errors.js';
import { FILTER_NAMES, isFiltering, LETTER_REASONS } from './filter.js';
import { GROUP_STATES } from './groups/states.js';
import type { Action, Filter, GroupFilter, HistoryFilter, Request } from './types/index.js';

export const NOTE_LENGTH = 500;

const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';
const oneOf = (allowed: readonly string[]): Check => [
  (value) => allowed.includes(String(value)),
  `one of ${allowed.join(', ')}`,
];

const TEXT: Check = [isText, 'text that is not empty'];
const TEXTS: Check = [(value) => Array.isArray(value) && value.length > 0 && value.every(isText), 'a list of ids'];
const FLAG: Check = [(value) => typeof value === 'boolean', 'true or false'];
const TIME: Check = [(value) => isNumber(value, -8e15, 8e15), 'a time in epoch milliseconds'];
const NOTE: Check = [
  (value) => typeof value === 'string' && value.length <= NOTE_LENGTH,
  `text of at most ${NOTE_LENGTH} characters`,
];
const CHECKED_BELOW: Check = [() => true, 'anything'];
const MAX: Check = [(value) => isWhole(value, 0), 'a whole number'];

const FILTER: Checks<Filter> = {
  group: TEXTS,
  id: TEXTS,
  reason: oneOf(LETTER_REASONS),
  error: TEXT,
  cause: TEXT,
  since: TIME,
};
const GROUP_FILTER: Checks<GroupFilter> = { ...FILTER, state: oneOf(Object.keys(GROUP_STATES)) };

const NOTED = { action: CHECKED_BELOW, note: NOTE };
const PACED = { rate: [(value) => isNumber(value, 0.01), 'a number from 0.01 up'] as Check };
const MENDING = { body: [(value) => typeof value === 'string', 'text'] as Check, force: FLAG };
const ON_GROUPS = { ...NOTED, ...PACED, groups: TEXTS, filter: CHECKED_BELOW, wait: FLAG };
const ON_LETTERS = { ...NOTED, filter: CHECKED_BELOW, max: MAX };

const REQUESTS: Record<Action, Readonly<Record<string, Check>>> = {
  retry: { ...ON_GROUPS, ...MENDING, resend: FLAG },
  skip: ON_GROUPS,
  'dismiss-outage': { ...NOTED, ...PACED },
  pause: { ...NOTED, mapping: TEXT },
  resume: { ...NOTED, mapping: TEXT },
  redrive: { ...ON_LETTERS, ...PACED, ...MENDING },
  drain: { ...ON_LETTERS, file: TEXT, anyQueue: FLAG },
  delete: ON_LETTERS,
};

export const ACTIONS = Object.keys(REQUESTS) as Action[];

export const checkFilter = (filter: Filter): void => checking(() => checkOptions('the filter', filter, FILTER));
export const checkGroupFilter = (filter: GroupFilter): void =>
  checking(() => checkOptions('the filter', filter, GROUP_FILTER));
export const checkNote = (note: unknown): void => checking(() => checkOptions('apply', { note }, { note: NOTE }));
export const checkText = (name: string, value: unknown): void =>
  checking(() => isText(value) || refuse(name, value, TEXT[1]));

export function checkHistoryFilter(filter: HistoryFilter): void {
  const checks = { action: oneOf(ACTIONS), by: TEXT, group: TEXTS, id: TEXTS, since: TIME, max: MAX };
  checking(() => checkOptions('the filter', filter, checks));
}

export function checkRequest(request: Request): void {
  checking(() => {
    if (!ACTIONS.includes(request?.action)) refuse('action', request?.action, oneOf(ACTIONS)[1]);
    checkOptions<object>(request.action, request, REQUESTS[request.action]);
    checkSelection(request);
    const problem =
      'body' in request && request.body !== undefined && problemWith({ groupId: 'a', body: request.body });
    if (problem) throw new Error(`That cannot be a message's body. ${problem.message}`);
  });
}

function checkSelection(request: Request): void {
  switch (request.action) {
    case 'retry':
    case 'skip': {
      const { action, groups, filter, body } = request;
      if (!groups && !filter) throw new Error(`Say which groups to ${action}. The filter {} selects all.`);
      if (body !== undefined && groups?.length !== 1) throw new Error('--body mends one message. Name one group.');
      checkGroupFilter(filter ?? {});
      break;
    }
    case 'redrive':
      checkFilter(request.filter ?? {});
      if (request.body !== undefined && request.filter?.id?.length !== 1) {
        throw new Error('--body mends one message. Name it with one --id.');
      }
      break;
    case 'delete':
      checkFilter(request.filter ?? {});
      if (!isFiltering(request.filter ?? {})) {
        const filters = FILTER_NAMES.map((name) => `--${name}`).join(', ');
        throw new Error(`Say which to delete, with one of ${filters}. To clear the queue, use "unjam dlq drain".`);
      }
      break;
    case 'drain':
      checkFilter(request.filter ?? {});
      checkText('file', request.file);
  }
}
