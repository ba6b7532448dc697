// What the lists of stuck groups and of dead letters share.
import { ChevronLeft, ChevronRight, CircleCheck, SearchX } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Filter } from '../../../operator/index.js';
import type { Paged } from '../../server/lists.js';
import { go, here, type Params, setFilter, toView, useAddress, type View } from '../data/address.js';
import { NOT_POLLED, useAnswer } from '../data/queries.js';
import type { Input } from '../data/server.js';
import { figure, printable } from '../words.js';
import { Link } from './link.js';
import { Empty } from './states.js';

export function Heading({ title, children }: { readonly title: string; readonly children: ComponentChildren }): VNode {
  return (
    <div class="heading">
      <h1>{title}</h1>
      <p>{children}</p>
    </div>
  );
}

/** The library's filter for the address. "The last hour" is fixed when it is chosen, so that a plan takes what is shown. */
export function useFilter(): Filter {
  const { cause, group, error, hours } = useAddress().params;
  const since = useMemo(() => (Number(hours) > 0 ? Date.now() - Number(hours) * 3_600_000 : undefined), [hours]);
  return { cause, error: error?.trim() || undefined, group: group?.trim() ? [group.trim()] : undefined, since };
}

export const pageIn = ({ page }: Params): number => Math.floor(Number(page)) || 1;

export function TextFilter({ name, label }: { readonly name: keyof Params; readonly label: string }): VNode {
  const value = useAddress().params[name] ?? '';
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
    setFilter({ [name]: currentTarget.value });
  return <input type="search" aria-label={label} placeholder={label} value={value} onInput={onInput} />;
}

interface ChoiceProps {
  readonly name: keyof Params;
  readonly label: string;
  /** Each value and its words. The first is the empty one. */
  readonly choices: readonly (readonly [string, string])[];
}

export function ChoiceFilter({ name, label, choices }: ChoiceProps): VNode {
  const value = useAddress().params[name] ?? '';
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => setFilter({ [name]: currentTarget.value })}
    >
      {choices.map(([choice, words]) => (
        <option key={choice} value={choice}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function NoMatch({ view }: { readonly view: View }): VNode {
  const { cause, group, error, state, hours } = useAddress().params;
  const text = group || error;
  // This is what an operator sees who has just dealt with a cause, or with all that was held.
  const isCleared = Boolean(cause) !== Boolean(state) && !text && !hours;
  const cleared = cause ? 'None with this cause is left' : `No group is ${state}`;
  return (
    <Empty icon={isCleared ? CircleCheck : SearchX} title={isCleared ? cleared : 'Nothing matches these filters'}>
      {group && (view === 'groups' || view === 'dead-letters') && <Suggestions part={group.trim()} among={view} />}
      <div class="buttons">
        <Link class="button" href={toView(view)}>
          {isCleared ? 'See the others' : 'Clear the filters'}
        </Link>
        {text && (
          <Link class="button" href={toView('find', { text })}>
            Search everything for “{printable(text)}”
          </Link>
        )}
      </div>
    </Empty>
  );
}

function Suggestions(asked: Input<'groupsLike'>): VNode {
  const names = useAnswer('groupsLike', asked, NOT_POLLED).data?.filter((name) => name !== asked.part) ?? [];
  return (
    <p>
      The filter takes a group's whole name{names.length > 0 ? ', such as' : '.'}
      {names.map((name, index) => [
        index > 0 ? ' or ' : ' ',
        <Link key={name} href={here({ group: name })}>
          {printable(name)}
        </Link>,
      ])}
    </p>
  );
}

/** A click anywhere on the row follows the link in it, which is what the keyboard reaches. */
export function Row({ href, children }: { readonly href: string; readonly children: ComponentChildren }): VNode {
  function follow({ target }: MouseEvent): void {
    const isSelectingText = getSelection()?.isCollapsed === false;
    if (!isSelectingText && !(target as Element).closest('a, label')) go(href);
  }
  return <tr onClick={follow}>{children}</tr>;
}

export function Pager({ offset, size, total, rows }: Paged<unknown>): VNode | null {
  if (total <= size) return null;
  const turn = (by: number) => () => go(here({ page: String(offset / size + 1 + by) }));
  return (
    <div class="pager">
      <span>
        {figure(offset + 1)}–{figure(offset + rows.length)} of {figure(total)}
      </span>
      <button type="button" class="icon-button" aria-label="Previous page" disabled={offset === 0} onClick={turn(-1)}>
        <ChevronLeft />
      </button>
      <button
        type="button"
        class="icon-button"
        aria-label="Next page"
        disabled={offset + size >= total}
        onClick={turn(1)}
      >
        <ChevronRight />
      </button>
    </div>
  );
}

export interface Selection {
  /** The message ids that are ticked and still in sight. A row that has gone is never acted on. */
  readonly ids: readonly string[];
  readonly isAll: boolean;
  toggle(id: string): void;
  toggleAll(): void;
}

export function useSelection(rows: readonly { readonly messageId: string }[]): Selection {
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const inSight = rows.map(({ messageId }) => messageId);
  const ids = inSight.filter((id) => ticked.includes(id));
  const isAll = ids.length > 0 && ids.length === inSight.length;
  return {
    ids,
    isAll,
    toggle: (id) => setTicked(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]),
    toggleAll: () => setTicked(isAll ? [] : inSight),
  };
}

interface TickProps {
  readonly selection: Selection;
  /** Without it, the box stands for all rows of the page. */
  readonly row?: { readonly messageId: string; readonly groupId: string };
}

export function Tick({ selection, row }: TickProps): VNode {
  const { ids, isAll, toggle, toggleAll } = selection;
  return (
    <label class="tick">
      <input
        type="checkbox"
        aria-label={row ? `Select ${row.groupId}` : 'Select all on this page'}
        checked={row ? ids.includes(row.messageId) : isAll}
        onChange={() => (row ? toggle(row.messageId) : toggleAll())}
      />
    </label>
  );
}
