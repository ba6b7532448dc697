import { useQuery } from '@tanstack/preact-query';
import { Compass } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Session } from '../server/app.js';
import { ChangeDialog } from './changes/change-dialog.js';
import { RunningChanges } from './changes/running.js';
import { useAddress, type View } from './data/address.js';
import { NOT_POLLED, useAnswer } from './data/queries.js';
import { type CallError, readSession } from './data/server.js';
import { SessionContext, useSession } from './data/session.js';
import { Header, TITLES } from './header.js';
import { Empty, Failed, Loading } from './parts/states.js';
import { DeadLetters } from './views/dead-letters.js';
import { GroupDrawer, MessageDrawer } from './views/details.js';
import { Find } from './views/find.js';
import { Groups } from './views/groups.js';
import { History } from './views/history.js';
import { Overview } from './views/overview.js';

const VIEWS: Readonly<Record<View, () => VNode>> = {
  '': Overview,
  groups: Groups,
  'dead-letters': DeadLetters,
  history: History,
  find: Find,
};

const isView = (name: string): name is View => Object.hasOwn(VIEWS, name);

export function App(): VNode {
  const { params } = useAddress();
  const { data, error, refetch } = useQuery<Session, CallError>({ queryKey: [], queryFn: readSession, ...NOT_POLLED });
  if (!data) {
    return (
      <main class="gate">
        <h1>
          <img src="/icon.svg" alt="" /> unjam
        </h1>
        {error ? <Failed problem={error} onRetry={refetch} /> : <Loading lines={2} />}
      </main>
    );
  }
  const queue = params.queue ?? data.queues[0] ?? '';
  return (
    <SessionContext.Provider value={{ ...data, queue }}>
      <Queue key={queue} />
    </SessionContext.Provider>
  );
}

function Queue(): VNode {
  const { view, params } = useAddress();
  const { queue } = useSession();
  const status = useAnswer('status', {});
  useEffect(() => {
    document.title = [isView(view) && TITLES[view], queue, 'unjam'].filter(Boolean).join(' · ');
  }, [view, queue]);

  const Shown = isView(view) ? VIEWS[view] : NoSuchView;
  const { 'open-group': groupId, 'open-message': messageId, change } = params;
  return (
    <>
      <Header status={status} />
      <main>
        <RunningChanges changes={status.error ? [] : (status.data?.running ?? [])} />
        <Shown />
      </main>
      {groupId && <GroupDrawer key={groupId} groupId={groupId} />}
      {messageId && <MessageDrawer key={messageId} messageId={messageId} />}
      {change && <ChangeDialog key={change} id={change} />}
    </>
  );
}

const NoSuchView = (): VNode => <Empty icon={Compass} title="There is no view at this address" />;
