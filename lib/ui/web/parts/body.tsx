import { diffLines } from 'diff';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { escapeUnsafe } from '../../../../lambda/core/text.js';
import { CopyButton } from './copy.js';
import { laidOut, tokensOf } from './json.js';

/** Past this many changed lines, a diff shows all of the old text as removed and all of the new as added. */
const MAX_EDITS = 2_000;

export function Body({ body }: { readonly body: string }): VNode {
  const tokens = useMemo(() => tokensOf(escapeUnsafe(laidOut(body))), [body]);
  return (
    <div class="body">
      <pre>
        {tokens.map(({ offset, text, kind }) => (
          <span key={offset} class={kind}>
            {text}
          </span>
        ))}
      </pre>
      <CopyButton text={body} what="the body" />
    </div>
  );
}

function linesOf(before: string, after: string) {
  const [from = '', to = ''] = [before, after].map((text) => `${escapeUnsafe(laidOut(text))}\n`);
  const changes = diffLines(from, to, { maxEditLength: MAX_EDITS }) ?? [
    { value: from, added: false, removed: true },
    { value: to, added: true, removed: false },
  ];
  return changes.map(({ value, added, removed }) => ({
    Tag: added ? ('ins' as const) : removed ? ('del' as const) : ('div' as const),
    lines: value.slice(0, -1).split('\n'),
  }));
}

export function Diff({ before, after }: { readonly before: string; readonly after: string }): VNode {
  const runs = useMemo(() => linesOf(before, after), [before, after]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within reach of the keyboard
    <div class="diff" tabIndex={0}>
      {runs.map(({ Tag, lines }, run) => (
        <Tag key={run}>
          {lines.map((line, index) => (
            <span key={index}>{line}</span>
          ))}
        </Tag>
      ))}
    </div>
  );
}
