import { type App, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { DEFAULT_STACK_NAME } from './outputs.js';
import type { FifoConsumerProps } from './props.js';

const WHOLE_NUMBER = /^\d+$/;
/** CloudFormation's rule. */
const STACK_NAME = /^[A-Za-z][A-Za-z0-9-]{0,127}$/;

/** The stack that `-c name=value` asks for. Ranges are left to the construct, which knows how the values interact. */
export function fromContext(app: App, defaultEntry: string): { stackName: string; props: FifoConsumerProps } {
  // A value is text when it comes from the command line, and any JSON when it comes from cdk.json.
  const text = (name: string, form: RegExp, allowed: string): string | undefined => {
    const value: unknown = app.node.tryGetContext(name);
    if (value === undefined) return undefined;
    if (['string', 'number', 'boolean'].includes(typeof value) && form.test(String(value))) return String(value);
    throw new Error(`The context value ${name} is ${JSON.stringify(value)}. Set it to ${allowed}.`);
  };
  const whole = (name: string, allowed = 'a whole number'): number | undefined => {
    const digits = text(name, WHOLE_NUMBER, allowed);
    return digits === undefined ? undefined : Number(digits);
  };
  const duration = (name: string): Duration | undefined => {
    const seconds = whole(name, 'a whole number of seconds, with no unit');
    return seconds === undefined ? undefined : Duration.seconds(seconds);
  };

  const removalPolicy = text('removalPolicy', /^(retain|destroy)$/i, 'retain or destroy')?.toLowerCase();
  return {
    stackName:
      text('stackName', STACK_NAME, 'a letter followed by up to 127 letters, digits or hyphens') ?? DEFAULT_STACK_NAME,
    props: {
      entry: text('entry', /./, "the path of the handler's file") ?? defaultEntry,
      batchSize: whole('batchSize'),
      maxReceiveCount: whole('maxReceiveCount'),
      timeout: duration('timeout'),
      visibilityTimeout: duration('visibilityTimeout'),
      retentionPeriod: duration('retentionPeriod'),
      removalPolicy: removalPolicy === 'destroy' ? RemovalPolicy.DESTROY : undefined,
      keepBodies: text('keepBodies', /^(true|false)$/, 'true or false') !== 'false',
    },
  };
}
