import type { AnchorHTMLAttributes, VNode } from 'preact';
import { go } from '../data/address.js';

/** A link within the page. With a modifier key it is left to the browser, which opens another tab. */
export function Link({ href, ...rest }: AnchorHTMLAttributes<HTMLAnchorElement> & { readonly href: string }): VNode {
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  }
  return <a href={href} onClick={follow} {...rest} />;
}
