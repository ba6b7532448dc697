import { Check, Copy } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

export function CopyButton({ text, what }: { readonly text: string; readonly what: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  const label = isCopied ? 'Copied' : `Copy ${what}`;
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={copy}>
      {isCopied ? <Check /> : <Copy />}
    </button>
  );
}

export function Command({ command }: { readonly command: string }): VNode {
  return (
    <div class="command">
      <code>
        {/* A line would otherwise break between the two dashes of an option. */}
        {command
          .split(' ')
          .map((word, index) => [index > 0 && ' ', word.startsWith('-') ? <span class="unbroken">{word}</span> : word])}
      </code>
      <CopyButton text={command} what="the command" />
    </div>
  );
}
