import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Request } from '../../../operator/index.js';
import type { Change } from '../../server/changes.js';
import { go, here } from '../data/address.js';
import { NOT_POLLED, useAction, useAnswer } from '../data/queries.js';
import { useSession } from '../data/session.js';
import { Body, Diff } from '../parts/body.js';
import { Command } from '../parts/copy.js';
import { Failed, Notice } from '../parts/states.js';
import { titleOf } from './title.js';
import { Touched } from './touched.js';

const RATES = [100, 10, 1];

/** A new plan has a new dialog. The note that was typed for the old one is handed on here. */
let carriedNote = '';

interface PlanFormProps {
  readonly change: Change;
  readonly hidden: boolean;
  readonly onApplied: () => unknown;
  readonly onCancel: () => void;
}

/** What a plan will do, and the means to approve it. */
export function PlanForm({ change, hidden, onApplied, onCancel }: PlanFormProps): VNode | null {
  const { id, request, preview, count, stage } = change;
  const { maxNoteLength } = useSession();
  const [note, setNote] = useState(carriedNote);
  carriedNote = '';
  const applying = useAction('apply', onApplied);
  const planning = useAction('plan', (next) => {
    carriedNote = note;
    go(here({ change: next.id }), 'replaceState');
  });
  if (hidden) return null;

  const isStale = stage.name === 'stale';
  const rows = preview.groups.length > 0 ? preview.groups : preview.letters;
  const [first] = rows;
  const error = applying.error ?? planning.error;
  const isDestructive = request.action === 'delete' || request.action === 'skip';
  function apply(event: Event): void {
    event.preventDefault();
    applying.mutate({ id, note: note.trim() || undefined, evenIfStale: isStale });
  }
  return (
    <form class="dialog-loaded" onSubmit={apply}>
      <div class="dialog-body">
        {isStale && (
          <Notice tone="warning" title="The queue has changed since this plan was made">
            <p>Plan again to see how things stand. This plan touches only what it shows, if that is still there.</p>
          </Notice>
        )}
        <div class="prose">
          {preview.summary.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </div>
        {preview.warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
        {first && <Touched rows={rows} total={count} label="What it touches" />}
        {first && 'body' in request && request.body !== undefined && (
          <Mended messageId={first.messageId} body={request.body} />
        )}
        {!preview.isEmpty && (
          <div class="fields">
            <label class="field">
              <span>
                Note for the history <i>(optional)</i>
              </span>
              <input
                type="text"
                placeholder="Why you are doing this"
                maxLength={maxNoteLength}
                value={note}
                onInput={({ currentTarget }) => setNote(currentTarget.value)}
              />
            </label>
            {count > 1 && <Pace request={request} onChange={planning.mutate} />}
          </div>
        )}
        <div class="field">
          <span>The same in a terminal</span>
          <Command command={preview.command} />
        </div>
        {error && <Failed problem={error} />}
      </div>
      <div class="dialog-foot">
        <button type="button" class="button" onClick={onCancel}>
          Cancel
        </button>
        <button
          type="submit"
          class={`button ${isStale ? '' : isDestructive ? 'primary destructive' : 'primary'}`}
          disabled={preview.isEmpty || applying.isPending || planning.isPending}
        >
          {isStale ? 'Apply it as shown' : titleOf(change)}
        </button>
        {isStale && (
          <button type="button" class="button primary" onClick={() => planning.mutate(request)}>
            Plan again
          </button>
        )}
      </div>
    </form>
  );
}

function Mended({ messageId, body }: { readonly messageId: string; readonly body: string }): VNode {
  const before = useAnswer('message', { messageId }, NOT_POLLED).data?.body;
  return before ? <Diff before={before} after={body} /> : <Body body={body} />;
}

function Pace({ request, onChange }: { readonly request: Request; readonly onChange: (next: Request) => void }) {
  if (request.action !== 'redrive' && request.action !== 'retry') return null;
  return (
    <label class="field">
      <span>Pace</span>
      <select
        value={request.rate ?? ''}
        onChange={({ currentTarget }) => onChange({ ...request, rate: Number(currentTarget.value) || undefined })}
      >
        <option value="">Full speed</option>
        {RATES.map((rate) => (
          <option key={rate} value={rate}>
            {rate} a second
          </option>
        ))}
      </select>
    </label>
  );
}
