import { Aspects, Stack, Stage } from 'aws-cdk-lib';
import {
  Alias,
  CfnEventSourceMapping,
  type CfnFunction,
  type CfnVersion,
  type EventSourceMapping,
  type IFunction,
  Version,
} from 'aws-cdk-lib/aws-lambda';
import type { Construct, IConstruct } from 'constructs';
import { audit } from '../audit/index.js';
import { unsupportedModeOf } from '../audit/modes.js';
import { refuse, warn } from './report.js';

interface Parts {
  readonly function: IFunction;
  readonly alias?: Alias;
  readonly mapping: EventSourceMapping;
}

/** Checks what the app does to the function after the construct has made it, which shows only at synth. */
export function checkLaterChanges(scope: Construct, { function: fn, alias, mapping }: Parts): void {
  const isOurs = (target: IConstruct): target is Alias | Version =>
    (target instanceof Alias || target instanceof Version) && target.lambda === fn;

  Aspects.of(Stage.of(scope) ?? Stack.of(scope)).add({
    visit(node) {
      if (node === fn) refuseUnsupportedMode(scope, fn);
      if (isOurs(node) && node !== alias && isMeantToBeInvoked(node)) {
        warn(
          scope,
          'unused-alias',
          `The mapping does not invoke ${node.node.path}, so its provisioned concurrency and its routing do nothing ` +
            'for the queue. Make the alias with the prop alias, which puts the mapping on it.',
        );
      }
      if (node instanceof CfnEventSourceMapping && node.node.scope !== mapping) {
        const targets = [fn, ...fn.node.findAll().filter(isOurs)];
        const feedsOurs = targets.some(({ functionName }) => functionName === node.functionName);
        if (feedsOurs) refuseOtherSource(scope, node.node.path);
      }
    },
  });
}

/** A version is made for every alias, so alone it says nothing. */
function isMeantToBeInvoked(target: Alias | Version): boolean {
  return target instanceof Alias || (target.node.defaultChild as CfnVersion).provisionedConcurrencyConfig !== undefined;
}

export function refuseOtherSource(scope: Construct, what: string): never {
  refuse(
    scope,
    `${what} would feed the function from a second source, but its handler has the limits and the dead-letter queue ` +
      'of one queue. Give each queue a FifoConsumer of its own.',
  );
}

export function refuseUnsupportedMode(scope: Construct, fn: IFunction): void {
  const { capacityProviderConfig, durableConfig, tenancyConfig } = fn.node.defaultChild as CfnFunction;
  const unsupportedMode = unsupportedModeOf({ capacityProviderConfig, durableConfig, tenancyConfig });
  for (const { problem, fix } of audit({ usesFifoHandler: true, unsupportedMode })) refuse(scope, `${problem} ${fix}`);
}
