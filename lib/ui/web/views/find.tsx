import { Search, SearchX } from 'lucide-preact';
import type { VNode } from 'preact';
import type { Found, Match } from '../../../operator/index.js';
import { here, useAddress } from '../data/address.js';
import { NOT_POLLED, useAnswer } from '../data/queries.js';
import { ErrorText, StateBadge } from '../parts/labels.js';
import { Link } from '../parts/link.js';
import { Heading } from '../parts/lists.js';
import { Empty, Loaded, Notice } from '../parts/states.js';
import { Time } from '../parts/time.js';
import { counted, figure, printable } from '../words.js';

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

function Matches({ found: { matches, total, searched, notes }, text }: { found: Found; text: string }): VNode {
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
                  <Row key={hrefOf(match)} match={match} text={text} />
                ))}
              </tbody>
            </table>
          </>
        )}
      </section>
      {notes.length > 0 && (
        <Notice tone="neutral" title="What a search cannot see">
          {notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Notice>
      )}
    </>
  );
}

const hrefOf = (match: Match): string =>
  here(match.place === 'stuck' ? { 'open-group': match.group.groupId } : { 'open-message': match.letter.messageId });

function Row({ match, text }: { readonly match: Match; readonly text: string }): VNode {
  const { groupId, error } = match.place === 'stuck' ? match.group : match.letter;
  const excerpt = printable(match.excerpt);
  const start = Math.max(excerpt.toLowerCase().indexOf(printable(text).toLowerCase()), 0);
  const end = start + printable(text).length;
  return (
    <tr>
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
    </tr>
  );
}
