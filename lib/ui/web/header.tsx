import { Eye, RefreshCw, Search } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { POLL_SECONDS } from '../server/pace.js';
import { go, toView, useAddress, type View } from './data/address.js';
import { type Answer, askAgain, useAction } from './data/queries.js';
import type { Output } from './data/server.js';
import { useSession } from './data/session.js';
import { Link } from './parts/link.js';
import { Time, useNow } from './parts/time.js';
import { figure } from './words.js';

export const TITLES: Readonly<Record<View, string>> = {
  '': 'Overview',
  groups: 'Stuck groups',
  'dead-letters': 'Dead letters',
  history: 'History',
  find: 'Search',
};

/** What was read longer ago than this is no longer called live. */
const LIVE_MS = 3 * POLL_SECONDS * 1000;

interface Props {
  readonly status: Answer<Output<'status'>>;
}

export function Header({ status }: Props): VNode {
  const { view } = useAddress();
  const { readOnly } = useSession();
  const tabs: [View, (number | null)?][] = [
    [''],
    ['groups', status.data?.stuck.value?.total],
    ['dead-letters', status.data?.deadLettered.value],
    ['history'],
  ];
  return (
    <header>
      <div class="bar">
        <Link class="brand" href={toView('')}>
          <img src="/icon.svg" alt="" />
          <span>unjam</span>
        </Link>
        <QueueName />
        {readOnly && (
          <span class="badge neutral" title="Started with --read-only, so nothing can be changed here">
            <Eye /> Read-only
          </span>
        )}
        <SearchBox />
        <Freshness status={status} />
      </div>
      <nav aria-label="Views">
        {tabs.map(([name, count]) => (
          <Link key={name} href={toView(name)} aria-current={name === view ? 'page' : undefined}>
            {TITLES[name]}
            {count ? <span class="count">{figure(count)}</span> : null}
          </Link>
        ))}
      </nav>
    </header>
  );
}

function QueueName(): VNode {
  const { queue, queues } = useSession();
  if (queues.length === 1) return <span class="queue-name">{queue}</span>;
  return (
    <select
      class="queue-name"
      aria-label="Queue"
      value={queue}
      onChange={({ currentTarget }) => go(toView('', { queue: currentTarget.value }))}
    >
      {queues.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

/** It searches on Enter only, since a search reads a row for every message. */
function SearchBox(): VNode {
  const { text = '' } = useAddress().params;
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current) input.current.value = text;
  }, [text]);
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, dialog')) return;
      event.preventDefault();
      input.current?.select();
    }
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);

  function search(event: Event): void {
    event.preventDefault();
    const wanted = input.current?.value.trim();
    if (wanted === text) void askAgain();
    else go(toView('find', { text: wanted }));
  }
  return (
    <search>
      <form onSubmit={search}>
        <Search />
        <input ref={input} type="search" aria-label="Search" placeholder="Find an order number, id, group or error" />
        <kbd title="Press / to search">/</kbd>
      </form>
    </search>
  );
}

function Freshness({ status: { data, error, dataUpdatedAt } }: Props): VNode {
  const refreshing = useAction('refresh', askAgain);
  // Long lists are read less often than the counts.
  const asOf = data && (data.stuck.value?.asOf ?? new Date(dataUpdatedAt).toISOString());
  const age = useNow() - Date.parse(asOf ?? '');
  const tone = error ? 'danger' : age < LIVE_MS ? 'good' : 'neutral';
  return (
    <div class="freshness">
      <span class={`dot ${tone}`} />
      <span>
        {error ? 'Not live' : !asOf ? 'Connecting' : tone === 'good' ? 'Live' : 'Lists read '}
        {asOf && tone === 'neutral' && <Time at={asOf} />}
      </span>
      <button
        type="button"
        class="icon-button"
        aria-label="Refresh"
        title="Read everything again"
        aria-busy={refreshing.isPending}
        onClick={() => refreshing.isPending || refreshing.mutate({}, { onError: askAgain })}
      >
        <RefreshCw />
      </button>
    </div>
  );
}
