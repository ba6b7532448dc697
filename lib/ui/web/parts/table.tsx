import { ChevronLeft, ChevronRight } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Paged } from '../../server/lists.js';
import { go, here } from '../data/address.js';
import { useSession } from '../data/session.js';
import { figure, printable } from '../words.js';
import { ErrorText } from './labels.js';
import { Link } from './link.js';

interface Message {
  readonly messageId: string;
  readonly groupId: string;
  readonly error: string | null;
}

interface TableProps<Listed> {
  readonly page: Paged<Listed>;
  readonly selection: Selection;
  readonly hrefOf: (row: Listed) => string;
  /** The headers and cells that follow those of the group and error. */
  readonly headers: ComponentChildren;
  readonly cellsOf: (row: Listed) => ComponentChildren;
}

/** One page of stuck groups or of dead letters. */
export function MessageTable<Listed extends Message>({
  page,
  selection,
  hrefOf,
  headers,
  cellsOf,
}: TableProps<Listed>): VNode {
  const { readOnly } = useSession();
  return (
    <>
      <table>
        <thead>
          <tr>
            {!readOnly && (
              <th class="narrow">
                <Tick selection={selection} />
              </th>
            )}
            <th>Group and error</th>
            {headers}
          </tr>
        </thead>
        <tbody>
          {page.rows.map((row) => (
            <Row key={row.messageId} href={hrefOf(row)}>
              {!readOnly && (
                <td class="narrow">
                  <Tick selection={selection} row={row} />
                </td>
              )}
              <td class="main">
                <Link class="row-link" href={hrefOf(row)}>
                  {printable(row.groupId)}
                </Link>
                <ErrorText error={row.error} />
              </td>
              {cellsOf(row)}
            </Row>
          ))}
        </tbody>
      </table>
      <Pager {...page} />
    </>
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

function Pager({ offset, size, total, rows }: Paged<unknown>): VNode | null {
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

function Tick({ selection, row }: TickProps): VNode {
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

/** What a button above the list acts on: `2 selected`, `all 46`, or no word if there is only one. */
export const scopeInWords = ({ ids }: Selection, total: number): string =>
  ids.length > 0 ? `${ids.length} selected` : total > 1 ? `all ${figure(total)}` : '';
