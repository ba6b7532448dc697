import {
  type EventSourceMappingConfiguration,
  GetFunctionConcurrencyCommand,
  GetFunctionConfigurationCommand,
  type LambdaClient,
  paginateListEventSourceMappings,
} from '@aws-sdk/client-lambda';
import type { Facts } from '../../audit/index.js';

/** A function that a mapping feeds from the queue. */
export interface MappedFunction {
  readonly functionName: string;
  readonly facts: Facts;
}

/** Told what could not be looked at. The facts about it stay unknown, and no rule fires on them. */
export type OnUnchecked = (what: string, error: unknown) => void;

export async function readConsumers(
  client: LambdaClient,
  queueArn: string,
  onUnchecked: OnUnchecked,
): Promise<MappedFunction[]> {
  const consumers: MappedFunction[] = [];
  for await (const page of paginateListEventSourceMappings({ client }, { EventSourceArn: queueArn })) {
    for (const mapping of page.EventSourceMappings ?? []) {
      consumers.push(await readConsumer(client, mapping, onUnchecked));
    }
  }
  return consumers;
}

async function readConsumer(
  client: LambdaClient,
  { FunctionArn = '', State, BatchSize, FunctionResponseTypes = [], ScalingConfig }: EventSourceMappingConfiguration,
  onUnchecked: OnUnchecked,
): Promise<MappedFunction> {
  const parts = FunctionArn.split(':');
  const functionName = parts.slice(6).join(':');
  const unchecked = (what: string) => (error: unknown) => void onUnchecked(`the ${what} of ${functionName}`, error);

  // A mapping can name a version or an alias, but a reservation belongs to the function as a whole.
  const [configuration, concurrency] = await Promise.all([
    client.send(new GetFunctionConfigurationCommand({ FunctionName: FunctionArn })).catch(unchecked('settings')),
    client
      .send(new GetFunctionConcurrencyCommand({ FunctionName: parts.slice(0, 7).join(':') }))
      .catch(unchecked('reserved concurrency')),
  ]);
  const { Variables = {}, Error: hidden } = configuration?.Environment ?? {};
  if (hidden) unchecked('variables')(hidden.Message);

  return {
    functionName,
    facts: {
      mappingEnabled: State !== 'Disabled' && State !== 'Disabling',
      batchSize: BatchSize,
      reportBatchItemFailures: FunctionResponseTypes.includes('ReportBatchItemFailures'),
      maxConcurrency: ScalingConfig?.MaximumConcurrency ?? null,
      timeoutSeconds: configuration?.Timeout,
      reservedConcurrency: concurrency && (concurrency.ReservedConcurrentExecutions ?? null),
      environment: configuration && !hidden ? Variables : undefined,
    },
  };
}
