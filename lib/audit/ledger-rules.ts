import { LEDGER_INDEX } from '../../lambda/core/ledger.js';
import { counted } from '../../lambda/core/text.js';
import { describeShortHold, LENGTHEN_HOLDS } from '../../lambda/policy/limit-warnings.js';
import type { Rules } from './facts.js';
import { isHoldShort, longestWaits } from './longest-waits.js';

const MOST_GROUPS_NAMED = 10;

/** The table that the function's variables name. */
export const LEDGER_RULES: Rules = {
  'ledger-unusable'({ ledger }) {
    if (ledger !== 'absent' && ledger !== 'wrong-key') return;
    return {
      severity: 'error',
      problem:
        `The table in UNJAM_LEDGER_TABLE ${ledger === 'absent' ? 'does not exist' : 'has another key'}, so no ` +
        'failure can be counted, and a poison blocks its group until the backstop.',
      fix: 'Deploy a table whose only key is the string id, as docs/sam-terraform.md shows, and name that one.',
    };
  },

  'ledger-index-missing'({ ledger }) {
    if (ledger !== 'no-index') return;
    const { name, partitionKey, sortKey } = LEDGER_INDEX;
    return {
      severity: 'warning',
      problem: `The ledger lacks its index ${name}. The handler works without it, but "unjam groups" and "unjam dlq summary" do not, and "unjam status" shows no stuck group.`,
      fix:
        `Deploy the current FifoConsumer, or add the global secondary index ${name} with the string keys ` +
        `${partitionKey} and ${sortKey} and all attributes, as docs/sam-terraform.md shows.`,
    };
  },

  'standing-holds'({ holds = [] }) {
    if (holds.length === 0) return;
    const named = holds
      .slice(0, MOST_GROUPS_NAMED)
      .map(({ groupId, closedAt }) => `${groupId} (${closedAt === undefined ? 'held' : 'closed'})`);
    const more = holds.length > named.length ? `, and ${holds.length - named.length} more` : '';
    return {
      severity: 'warning',
      problem:
        `A hold stands on ${counted(holds.length, 'group')}: ${named.join(', ')}${more}. Only a handler that can hold ` +
        "looks for holds, so one without 'hold' or holdOn in its options would let these groups go on.",
      fix: 'See them with "unjam groups", and retry or skip each before you remove holds from the handler.',
    };
  },

  // A handler's options cannot be seen from outside, but a hold in its ledger shows that it holds.
  'short-hold'(facts) {
    const waits = facts.holds?.length ? longestWaits(facts) : undefined;
    if (!waits || !isHoldShort(waits)) return;
    return { severity: 'warning', problem: describeShortHold(waits.holdSeconds), fix: LENGTHEN_HOLDS };
  },
};
