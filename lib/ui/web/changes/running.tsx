import type { VNode } from 'preact';
import type { Change } from '../../server/changes.js';
import { here, useAddress } from '../data/address.js';
import { Link } from '../parts/link.js';
import { Notice } from '../parts/states.js';
import { titleOf } from './title.js';

/** The changes that are under way, whichever tab began them. */
export function RunningChanges({ changes }: { readonly changes: readonly Change[] }): VNode {
  const open = useAddress().params.change;
  return (
    <>
      {changes
        .filter(({ id }) => id !== open)
        .map((change) => (
          <Notice
            key={change.id}
            tone="info"
            title={`Under way: ${titleOf(change)}`}
            action={
              <Link class="button" href={here({ change: change.id })}>
                Watch or stop
              </Link>
            }
          >
            {change.stage.name === 'running' && <p>{change.stage.progress?.text}</p>}
          </Notice>
        ))}
    </>
  );
}
