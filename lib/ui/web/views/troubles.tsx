import {
  ArrowRight,
  CirclePause,
  CloudOff,
  Hand,
  Hourglass,
  Lock,
  type LucideIcon,
  MailX,
  TriangleAlert,
} from 'lucide-preact';
import type { VNode } from 'preact';
import type { Advice, Trouble } from '../../../operator/index.js';
import { PlanButton } from '../changes/plan-button.js';
import { toView } from '../data/address.js';
import { Command } from '../parts/copy.js';
import { Link } from '../parts/link.js';
import { Time } from '../parts/time.js';
import { ACTIONS, printable, type Tone } from '../words.js';

const LOOKS: Readonly<Record<Trouble['kind'], readonly [LucideIcon, Tone]>> = {
  consumer: [CirclePause, 'warning'],
  outage: [CloudOff, 'warning'],
  closed: [Lock, 'danger'],
  held: [Hand, 'danger'],
  waiting: [Hourglass, 'info'],
  'dead-letters': [MailX, 'warning'],
  'no-dead-letter-queue': [TriangleAlert, 'warning'],
};

/** What is wrong, since when, and what to do next. */
export function Troubles({ troubles }: { readonly troubles: readonly Trouble[] }): VNode | null {
  if (troubles.length === 0) return null;
  return (
    <ul class="card troubles">
      {troubles.map(({ kind, needsOperator, text, since, next }) => {
        const [Icon, tone] = LOOKS[kind];
        return (
          <li key={kind}>
            <span class={`emblem ${tone}`}>
              <Icon />
            </span>
            <div class="trouble-text">
              <strong>{printable(text)}</strong>
              <p class="meta">
                <span>
                  {needsOperator ? 'Stays until someone acts' : 'Can end by itself'}
                  {since && (
                    <>
                      {' '}
                      · began <Time at={since} />
                    </>
                  )}
                </span>
              </p>
            </div>
            <div class="buttons">
              {next.map((advice) => (
                <Step key={advice.command} {...advice} />
              ))}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function Step({ why, command, request, show }: Advice): VNode {
  if (request) {
    return (
      <PlanButton request={request} title={why}>
        {ACTIONS[request.action].verb}
      </PlanButton>
    );
  }
  if (!show) return <Command command={command} />;
  const [href, words] =
    'group' in show
      ? [toView('groups', { 'open-group': show.group }), `Open ${printable(show.group)}`]
      : 'groups' in show
        ? [toView('groups', { state: show.groups.state, cause: show.groups.cause }), 'See the groups']
        : [toView('dead-letters'), 'See the causes'];
  return (
    <Link class="button" href={href} title={why}>
      {words}
      <ArrowRight />
    </Link>
  );
}
