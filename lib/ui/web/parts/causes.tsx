import type { ComponentChildren, VNode } from 'preact';
import type { Output } from '../data/server.js';
import { counted, figure, reasonInWords } from '../words.js';
import { coloursOf } from './colours.js';
import { ErrorText, StateBadges } from './labels.js';
import { Link } from './link.js';
import { Time } from './time.js';

interface RowProps {
  readonly href: string;
  readonly isCurrent: boolean;
  readonly count: number;
  readonly colour?: string;
  readonly title: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function CauseRow({ href, isCurrent, count, colour, title, children }: RowProps): VNode {
  return (
    <Link href={href} class="cause" aria-current={isCurrent ? 'true' : undefined}>
      {colour && <span class={`swatch ${colour}`} />}
      <span class="cause-text">
        <span class="clamped">{title}</span>
        {children && <span class="meta">{children}</span>}
      </span>
      <span class="cause-count">{figure(count)}</span>
    </Link>
  );
}

interface ListProps<Cause> {
  readonly causes: readonly Cause[];
  readonly hrefOf: (cause: string) => string;
  readonly current?: string | undefined;
}

export function GroupCauses({ causes, hrefOf, current }: ListProps<Output<'groups'>['causes'][number]>): VNode {
  return (
    <>
      {causes.map(({ cause, pattern, sharedError, count, states, since }) => (
        <CauseRow
          key={cause}
          href={hrefOf(cause)}
          isCurrent={cause === current}
          count={count}
          title={<ErrorText error={sharedError ?? pattern} isPattern={!sharedError} />}
        >
          <StateBadges states={states} />
          <span>
            for <Time at={since} bare />
            {states.spared === count && ', waiting out an outage'}
          </span>
        </CauseRow>
      ))}
    </>
  );
}

export function LetterCauses({ causes, hrefOf, current }: ListProps<Output<'causes'>['causes'][number]>): VNode {
  const colourOf = coloursOf(causes);
  return (
    <>
      {causes.map(({ cause, pattern, sharedError, reason, count, groups, last }) => (
        <CauseRow
          key={cause}
          href={hrefOf(cause)}
          isCurrent={cause === current}
          count={count}
          colour={colourOf(cause)}
          title={<ErrorText error={sharedError ?? pattern} isPattern={!sharedError} />}
        >
          <span>
            {reasonInWords(reason)} · {counted(groups, 'group')} ·{' '}
            <span class="unbroken">
              latest <Time at={last} />
            </span>
          </span>
        </CauseRow>
      ))}
    </>
  );
}
