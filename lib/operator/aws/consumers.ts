import {
  type EventSourceMappingConfiguration,
  GetFunctionConcurrencyCommand,
  GetFunctionConfigurationCommand,
  type LambdaClient,
} from '@aws-sdk/client-lambda';
import type { Facts } from '../../audit/index.js';
import { unsupportedModeOf } from '../../audit/modes.js';
import { LAMBDA } from '../../audit/ranges.js';
import { isPaused, listMappings, reasonOf } from './mappings.js';

/** A function that a mapping feeds from the queue. */
export interface MappedFunction {
  readonly functionName: string;
  readonly facts: Facts;
}

/** Told what could not be looked at. The facts about it stay unknown, and no rule fires on them. */
export type OnUnchecked = (what: string, error: unknown) => undefined;

export async function readConsumers(
  client: LambdaClient,
  queueArn: string,
  onUnchecked: OnUnchecked,
): Promise<MappedFunction[]> {
  const consumers: MappedFunction[] = [];
  for (const mapping of await listMappings(client, queueArn)) {
    consumers.push(await readConsumer(client, mapping, onUnchecked));
  }
  const enabled = consumers.filter(({ facts }) => facts.mappingEnabled);
  return consumers.map((consumer) => {
    const otherConsumers = enabled.filter((other) => other !== consumer).map(({ functionName }) => functionName);
    return { ...consumer, facts: { ...consumer.facts, otherConsumers } };
  });
}

async function readConsumer(
  client: LambdaClient,
  mapping: EventSourceMappingConfiguration,
  onUnchecked: OnUnchecked,
): Promise<MappedFunction> {
  const { FunctionArn = '' } = mapping;
  const parts = FunctionArn.split(':');
  const functionName = parts.slice(6).join(':');
  const unchecked = (what: string) => (error: unknown) => onUnchecked(`the ${what} of ${functionName}`, error);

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
      ...factsOf(mapping),
      timeoutSeconds: configuration?.Timeout,
      memoryMegabytes: configuration?.MemorySize,
      unsupportedMode: unsupportedModeOf({
        capacityProviderConfig: configuration?.CapacityProviderConfig,
        durableConfig: configuration?.DurableConfig,
        tenancyConfig: configuration?.TenancyConfig,
      }),
      reservedConcurrency: concurrency && (concurrency.ReservedConcurrentExecutions ?? null),
      environment: configuration && !hidden ? Variables : undefined,
    },
  };
}

function factsOf(mapping: EventSourceMappingConfiguration): Facts {
  const { State, FunctionResponseTypes = [], ProvisionedPollerConfig: pollers = {} } = mapping;
  return {
    mappingEnabled: !isPaused({ State }),
    disabledBecause: reasonOf(mapping),
    batchSize: mapping.BatchSize,
    reportBatchItemFailures: FunctionResponseTypes.includes('ReportBatchItemFailures'),
    maxConcurrency: mapping.ScalingConfig?.MaximumConcurrency ?? null,
    maxPollers: pollers.MaximumPollers ?? (pollers.MinimumPollers ? LAMBDA.defaultMaxPollers : undefined),
    // A listing leaves out an encrypted filter, and shows only its key.
    hasEventFilter: Boolean(mapping.FilterCriteria?.Filters?.length || mapping.KMSKeyArn),
  };
}
