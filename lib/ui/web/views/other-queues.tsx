// A stack's other consumers, so that a calm view of one queue does not hide trouble in the next.
import type { VNode } from 'preact';
import type { Status } from '../../../operator/index.js';
import { toView } from '../data/address.js';
import { useAnswer } from '../data/queries.js';
import { SessionContext, useSession } from '../data/session.js';
import { Link } from '../parts/link.js';
import { Notice } from '../parts/states.js';
import { counted } from '../words.js';

const EACH_MINUTE = { refetchInterval: 60_000 };

export function useOtherQueues(): string[] {
  const { queue, queues } = useSession();
  return queues.filter((name) => name !== queue);
}

/** "2 things need you", if any does. */
export function needsOf({ troubles }: Status): string | undefined {
  const urgent = troubles.filter(({ needsOperator }) => needsOperator).length;
  return urgent > 0 ? `${counted(urgent, 'thing needs', 'things need')} you` : undefined;
}

export function TroubleElsewhere(): VNode {
  const session = useSession();
  return (
    <>
      {useOtherQueues().map((queue) => (
        <SessionContext.Provider key={queue} value={{ ...session, queue }}>
          <TroubleThere />
        </SessionContext.Provider>
      ))}
    </>
  );
}

function TroubleThere(): VNode | null {
  const { queue } = useSession();
  const { data, isError } = useAnswer('status', {}, EACH_MINUTE);
  const needs = data && needsOf(data);
  if (!needs && !isError && !data?.stuck.problem) return null;
  const link = (
    <Link class="button" href={toView('', { queue })}>
      Go to that queue
    </Link>
  );
  return (
    <Notice tone="warning" action={link}>
      {needs ?? 'Not everything could be read'} in {queue}.
    </Notice>
  );
}
