import { LEDGER_INDEX } from '../../lambda/core/ledger.js';
import type { Rules } from './facts.js';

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
};
