import { Inbox, Undo2 } from 'lucide-preact';
import type { VNode } from 'preact';
import type { Peeked } from '../../../operator/index.js';
import { PlanButton } from '../changes/plan-button.js';
import { useAction } from '../data/queries.js';
import { useSession } from '../data/session.js';
import { Body } from '../parts/body.js';
import { Dialog } from '../parts/dialog.js';
import { ErrorText, ReasonBadge } from '../parts/labels.js';
import { Empty, Failed, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted, figure, printable } from '../words.js';

/** Dead letters of which the ledger knows nothing. Only a receive shows them, so the operator has to ask. */
export function Unlisted({ count }: { readonly count: number }): VNode {
  const peeking = useAction('peek');
  const look = !useSession().readOnly && (
    <button
      type="button"
      class="button"
      aria-busy={peeking.isPending}
      onClick={() => peeking.isPending || peeking.mutate({})}
    >
      Look in the queue
    </button>
  );
  return (
    <>
      {count > 0 && (
        <Notice
          tone="info"
          title={`SQS counts ${counted(count, 'dead letter')} that the ledger does not list`}
          action={look}
        >
          <p>SQS moved them itself, or another queue sent them. Its count can also lag by a minute.</p>
        </Notice>
      )}
      {(peeking.data || peeking.error) && (
        <Dialog kind="drawer" eyebrow="Received and put back" title="In the dead-letter queue" onClose={peeking.reset}>
          <div class="dialog-body">
            {peeking.error ? <Failed problem={peeking.error} /> : peeking.data && <Received {...peeking.data} />}
          </div>
          <div class="dialog-foot">
            <PlanButton request={{ action: 'redrive' }} icon={Undo2}>
              Redrive all
            </PlanButton>
          </div>
        </Dialog>
      )}
    </>
  );
}

function Received({ letters, total, partial }: Peeked): VNode {
  if (letters.length === 0) return <Empty icon={Inbox} title="SQS showed no letter" />;
  return (
    <>
      {partial && (
        <Notice tone="info">
          These are {figure(letters.length)} of about {figure(total)}. To see all, save them with{' '}
          <code>unjam dlq drain</code>.
        </Notice>
      )}
      {letters.map(({ messageId, groupId, reason, error, at, body }) => (
        <div key={messageId} class="field">
          <p class="meta">
            <code>{printable(groupId)}</code>
            <ReasonBadge reason={reason} />
            <Time at={at} />
          </p>
          {error && <ErrorText error={error} />}
          {body !== null && <Body body={body} />}
        </div>
      ))}
    </>
  );
}
