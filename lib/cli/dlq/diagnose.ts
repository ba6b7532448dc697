import { dynamoTable } from '../../../lambda/aws/table.js';
import { realClock } from '../../../lambda/core/clock.js';
import type { History } from '../../../lambda/core/history.js';
import type { Table } from '../../../lambda/core/ledger.js';
import { type Diagnose, diagnosisOf, historiesOf } from '../../dead-letters/diagnosis.js';
import type { Letter } from '../../dead-letters/letter.js';
import { dynamoDbClient } from '../aws/clients.js';
import type { Target } from '../aws/target.js';
import { explain } from '../explain.js';
import { note } from '../output.js';

export interface LedgerOptions {
  readonly ledgerTable?: string;
}

/** Tells why letters are dead. The ledger is asked only about those that do not say, and nothing fails for lack of it. */
export function diagnoser(target: Target, options: LedgerOptions): Diagnose {
  let table = options.ledgerTable ?? target.ledgerTable;
  let ledger: Promise<Table> | undefined;

  async function lookUp(letters: readonly Letter[]): Promise<Map<string, History> | undefined> {
    const name = table;
    if (!name || letters.length === 0) return undefined;
    try {
      ledger ??= dynamoDbClient(target).then((client) => dynamoTable(name, client));
      return await historiesOf(letters, await ledger, realClock);
    } catch (error) {
      if (table) note(`Could not read the ledger ${name}, so some reasons are missing. ${explain(error)}`);
      table = undefined;
      return undefined;
    }
  }

  return async (letters) => {
    const histories = await lookUp(letters.filter(({ verdict }) => !verdict));
    return letters.map((letter) => diagnosisOf(letter, histories?.get(letter.sourceId)));
  };
}
