// The heading and the filters of a view that lists things.
import { CircleCheck, SearchX } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Filter } from '../../../operator/index.js';
import { here, type Params, setFilter, toView, useAddress, type View } from '../data/address.js';
import { NOT_POLLED, useAnswer } from '../data/queries.js';
import type { Input } from '../data/server.js';
import { printable } from '../words.js';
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
