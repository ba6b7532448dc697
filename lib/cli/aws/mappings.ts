import {
  type EventSourceMappingConfiguration,
  GetEventSourceMappingCommand,
  type LambdaClient,
  paginateListEventSourceMappings,
  UpdateEventSourceMappingCommand,
} from '@aws-sdk/client-lambda';
import { pause, realClock } from '../../../lambda/core/clock.js';

export type Mapping = EventSourceMappingConfiguration;

const POLL_MS = 1_000;
const PATIENCE_MINUTES = 5;

export const isPaused = ({ State }: Mapping): boolean => State === 'Disabled' || State === 'Disabling';

export async function listMappings(client: LambdaClient, queueArn: string): Promise<Mapping[]> {
  const mappings: Mapping[] = [];
  for await (const page of paginateListEventSourceMappings({ client }, { EventSourceArn: queueArn })) {
    mappings.push(...(page.EventSourceMappings ?? []));
  }
  return mappings;
}

/** Turns a mapping on or off, and waits until Lambda has done so. Resolves with whether it had to be changed. */
export async function setEnabled(
  client: LambdaClient,
  UUID: string | undefined,
  Enabled: boolean,
  onState: (state: string) => void,
): Promise<boolean> {
  const [from, to] = Enabled ? ['Disabled', 'Enabled'] : ['Enabled', 'Disabled'];
  const giveUpAt = realClock.now() + PATIENCE_MINUTES * 60_000;
  let changed = false;
  for (;;) {
    const { State = 'unknown' } = await client.send(new GetEventSourceMappingCommand({ UUID }));
    if (State === to) return changed;
    onState(State);
    if (realClock.now() >= giveUpAt) {
      throw new Error(`The mapping ${UUID} is still ${State} after ${PATIENCE_MINUTES} minutes. Run this again.`);
    }
    // Lambda refuses a change while another is under way, such as a deploy's.
    if (State === from) {
      await client.send(new UpdateEventSourceMappingCommand({ UUID, Enabled })).catch((error: Error) => {
        if (error.name !== 'ResourceInUseException') throw error;
      });
      changed = true;
    }
    await pause(realClock, POLL_MS);
  }
}
