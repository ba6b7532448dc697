import { Annotations } from 'aws-cdk-lib';
import type { Construct } from 'constructs';

/** Fails synth, naming the consumer, since a stack may have several. */
export function refuse(scope: Construct, message: string): never {
  throw new Error(`${scope.node.path}: ${message}`);
}

export function inform(scope: Construct, id: string, message: string): void {
  Annotations.of(scope).addInfoV2(`sqs-unjam:${id}`, message);
}

export function warn(scope: Construct, id: string, message: string): void {
  Annotations.of(scope).addWarningV2(`sqs-unjam:${id}`, message);
}
