import { Search, SearchX } from 'lucide-preact';
import type { VNode } from 'preact';
import type { Found, Match } from '../../../operator/index.js';
import { here, toView, useAddress } from '../data/address.js';
import { NOT_POLLED, useAnswer } from '../data/queries.js';
import { ErrorText, StateBadge } from '../parts/labels.js';
import { Link } from '../parts/link.js';
import { Heading } from '../parts/lists.js';
import { Empty, Loaded, Notice } from '../parts/states.js';
import { Row } from '../parts/table.js';
import { Time } from '../parts/time.js';
import { counted, figure, printable } from '../words.js';
import { useOtherQueues } from './other-queues.js';

export function Find(): VNode {
  const { text = '' } = useAddress().params;
  const answer = useAnswer('find', { text }, { ...NOT_POLLED, enabled: text !== '' });
  return (
    <>
      <Heading title={text ? `Search for “${printable(text)}”` : 'Search'}>
        In the ids, groups, errors and bodies of stuck messages and dead letters.
      </Heading>
      {text ? (
        <Loaded answer={answer}>{(found) => <Matches found={found} text={text} />}</Loaded>
      ) : (
        <div class="card">
          <Empty icon={Search} title="Type in the box above, and press Enter" />
        </div>
      )}
    </>
  );
}

function Matches({ found: { matches, total, searched, unseen }, text }: { found: Found; text: string }): VNode {
  return (
    <>
      <section class="card list" aria-label="Matches">
        {total === 0 ? (
          <Empty icon={SearchX} title={`Not found in ${counted(searched, 'message')}`}>
            <p>
              The text is looked for exactly as typed, in either case. Try a shorter part, such as the number alone.
            </p>
            <p>A message that has succeeded leaves no trace here.</p>
          </Empty>
        ) : (
          <>
            <div class="card-head">
              <h2>
                {total > matches.length
                  ? `The first ${matches.length} of ${figure(total)} matches`
                  : counted(total, 'match', 'matches')}
              </h2>
              <span class="meta">{counted(searched, 'message')} searched</span>
            </div>
            <table>
              <thead>
                <tr>
                  <th>Group and error</th>
                  <th>Where it is</th>
                  <th class="numeric">Since</th>
                </tr>
              </thead>
              <tbody>
                {matches.map((match) => (
                  <MatchRow key={hrefOf(match)} match={match} text={text} />
                ))}
              </tbody>
            </table>
          </>
        )}
      </section>
      <InHistory text={text} />
      <Unseen {...unseen} text={text} />
    </>
  );
}

function InHistory({ text }: { readonly text: string }): VNode | null {
  const entries = useAnswer('history', { group: [text], max: 1 }, NOT_POLLED).data;
  const [latest] = entries ?? [];
  if (!latest) return null;
  const link = (
    <Link class="button" href={toView('history', { group: text })}>
      See it in History
    </Link>
  );
  return (
    <Notice tone="info" action={link}>
      An operator last changed the group {printable(text)} <Time at={latest.at} />.
    </Notice>
  );
}

function Unseen({ inQueue, bodies, letters, text }: Found['unseen'] & { readonly text: string }): VNode | null {
  const others = useOtherQueues();
  if (inQueue + bodies + letters + others.length === 0) return null;
  return (
    <Notice tone="neutral" title="Not searched">
      {others.map((queue) => (
        <p key={queue}>
          Another queue of this stack. <Link href={toView('find', { queue, text })}>Search {queue}</Link>.
        </p>
      ))}
      {inQueue > 0 && (
        <p>About {counted(inQueue, 'message')} still on the way, or behind a stuck one. SQS shows those to nobody.</p>
      )}
      {bodies > 0 && (
        <p>
          {counted(bodies, 'body', 'bodies')} of which no copy was kept. With the setting <code>keepBodies</code>,
          copies are kept during an outage and of dead letters.
        </p>
      )}
      {letters > 0 && (
        <p>
          About {counted(letters, 'dead letter')} with no record. You can{' '}
          <Link href={toView('dead-letters')}>look at them in the queue</Link>.
        </p>
      )}
    </Notice>
  );
}

const hrefOf = (match: Match): string =>
  here(match.place === 'stuck' ? { 'open-group': match.group.groupId } : { 'open-message': match.letter.messageId });

function MatchRow({ match, text }: { readonly match: Match; readonly text: string }): VNode {
  const { groupId, error } = match.place === 'stuck' ? match.group : match.letter;
  const excerpt = printable(match.excerpt);
  const start = Math.max(excerpt.toLowerCase().indexOf(printable(text).toLowerCase()), 0);
  const end = start + printable(text).length;
  return (
    <Row href={hrefOf(match)}>
      <td class="main">
        <Link class="row-link" href={hrefOf(match)}>
          {printable(groupId)}
        </Link>
        <ErrorText error={error} />
        <p class="excerpt">
          In its {match.matched}:{' '}
          <code>
            {excerpt.slice(0, start)}
            <mark>{excerpt.slice(start, end)}</mark>
            {excerpt.slice(end)}
          </code>
        </p>
      </td>
      <td>
        {match.place === 'stuck' ? (
          <StateBadge state={match.group.state} />
        ) : (
          <span class="badge warning">Dead letter</span>
        )}
      </td>
      <td class="numeric">
        <Time at={match.place === 'stuck' ? match.group.since : match.letter.at} />
      </td>
    </Row>
  );
}
