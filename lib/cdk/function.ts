import { delimiter, dirname } from 'node:path';
import { Duration, Tokenization, Validations } from 'aws-cdk-lib';
import { ManagedPolicy, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Runtime } from 'aws-cdk-lib/aws-lambda';
import { type BundlingOptions, NodejsFunction, OutputFormat } from 'aws-cdk-lib/aws-lambda-nodejs';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { KEEP_BODIES_VARIABLE, toEnvironment } from '../../lambda/core/settings.js';
import { DEFAULTS } from '../audit/defaults.js';
import { BUNDLING, ESM_BANNER } from './bundling.js';
import { refuseOtherSource, refuseUnsupportedMode } from './later-changes.js';
import type { Limits } from './limits.js';
import { letLogsUseKey } from './permissions.js';
import { ASYNCHRONOUS_PROPS, type FifoConsumerProps } from './props.js';
import { refuse, warn } from './report.js';
import { removalPolicyOf, type Storage } from './storage.js';

function check(scope: Construct, props: FifoConsumerProps): void {
  if (!props.entry) refuse(scope, 'entry is missing. Set it to the file that exports handler = fifoHandler(...).');
  const ignored = ['attempts', ...ASYNCHRONOUS_PROPS].find((name) => Reflect.get(props, name) !== undefined);
  if (ignored) refuse(scope, `${ignored} has no effect here. Set attempts, waits and hooks in fifoHandler's options.`);
  if (Reflect.get(props, 'events')?.length) refuseOtherSource(scope, 'events');
  if (Reflect.get(props, 'code')) refuse(scope, 'code would be deployed in place of entry. Remove it.');
  if (props.alias && !props.alias.name) refuse(scope, "alias has no name. Give one, as in alias: { name: 'live' }.");
  if (props.bundling?.keepNames === false) {
    refuse(scope, 'bundling.keepNames is false, but rules and verdicts know an error by its class name. Remove it.');
  }
  if (props.logGroup && props.logRetention) {
    refuse(scope, 'logRetention cannot change the existing logGroup. Set the retention on the log group itself.');
  }
  if (props.vpc?.selectSubnets(props.vpcSubnets).subnets.some((net) => props.vpc?.isolatedSubnets.includes(net))) {
    warn(
      scope,
      'isolated-subnets',
      'The function is in isolated subnets. It calls SQS and DynamoDB only when a message fails, so a missing route ' +
        'would show only then. Make sure that the VPC has endpoints for both.',
    );
  }
}

function bundlingWith({ bundling: given = {}, runtime }: FifoConsumerProps): BundlingOptions {
  const { sourceMap = BUNDLING.sourceMap, minify = BUNDLING.minify } = given;
  // As with NodejsFunction: a list of the user's replaces ours, and a runtime that can change gets its SDK bundled.
  const bundlesSdk = given.bundleAwsSDK || runtime?.isVariable;
  return {
    ...given,
    minify,
    sourceMap,
    keepNames: BUNDLING.keepNames,
    target: given.target ?? BUNDLING.target,
    externalModules: given.externalModules ?? (bundlesSdk ? undefined : BUNDLING.externalModules),
    banner: given.format === OutputFormat.ESM ? ESM_BANNER + (given.banner ?? '') : given.banner,
  };
}

function environmentFor(
  scope: Construct,
  props: FifoConsumerProps,
  limits: Limits,
  storage: Storage,
): Record<string, string> {
  const settings = toEnvironment({
    queueUrl: storage.queue.queueUrl,
    deadLetterQueueUrl: storage.deadLetterQueue.queueUrl,
    ledgerTable: storage.ledger.tableName,
    batchSize: Tokenization.stringifyNumber(limits.batchSize),
    maxReceiveCount: Tokenization.stringifyNumber(limits.maxReceiveCount),
    visibilityTimeoutSeconds: Tokenization.stringifyNumber(limits.visibilityTimeoutSeconds),
    retentionSeconds: Tokenization.stringifyNumber(limits.retentionSeconds),
  });
  const { environment = {} } = props;
  const taken = Object.keys(settings).filter((name) => name in environment);
  if (taken.length > 0) {
    refuse(scope, `environment sets ${taken.join(', ')}, which must match the queue. Remove that, and use the props.`);
  }
  if (KEEP_BODIES_VARIABLE in environment) {
    refuse(scope, `environment sets ${KEEP_BODIES_VARIABLE}. Remove that, and use the prop keepBodies.`);
  }
  if (props.keepBodies === true) settings[KEEP_BODIES_VARIABLE] = 'true';
  // The user's options come last, so that --no-enable-source-maps wins.
  const options = [props.bundling?.sourceMap !== false && '--enable-source-maps', environment.NODE_OPTIONS];
  const NODE_OPTIONS = options.filter(Boolean).join(' ');
  return { ...environment, ...(NODE_OPTIONS && { NODE_OPTIONS }), ...settings };
}

function createLogGroup(scope: Construct, props: FifoConsumerProps): LogGroup {
  for (const key of [props.encryptionKey, ...(props.previousEncryptionKeys ?? [])]) if (key) letLogsUseKey(scope, key);
  return new LogGroup(scope, 'Logs', {
    retention: props.logRetention ?? RetentionDays.ONE_MONTH,
    encryptionKey: props.encryptionKey,
    removalPolicy: removalPolicyOf(props),
  });
}

/** The role that CDK would make may write to every log group in the account. */
function createRole(scope: Construct, props: FifoConsumerProps): Role {
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  if (props.vpc) {
    const policy = 'service-role/AWSLambdaVPCAccessExecutionRole';
    role.addManagedPolicy(ManagedPolicy.fromAwsManagedPolicyName(policy));
    Validations.of(role).acknowledge({
      id: `AwsSolutions-IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/${policy}]`,
      reason: 'Lambda needs this policy to attach the function to a VPC.',
    });
  }
  return role;
}

/**
 * CDK looks for esbuild among the app's own packages and on the PATH, and otherwise turns to Docker. Under pnpm, or
 * with a linked install, this package's esbuild is in neither place.
 */
function withEsbuildOnPath<T>(bundle: () => T): T {
  const { PATH = '' } = process.env;
  process.env.PATH = PATH + delimiter + dirname(require.resolve('esbuild/bin/esbuild'));
  try {
    return bundle();
  } finally {
    process.env.PATH = PATH;
  }
}

export function createFunction(
  scope: Construct,
  props: FifoConsumerProps,
  limits: Limits,
  storage: Storage,
): NodejsFunction {
  check(scope, props);
  // To a function these two names mean something else: a queue for failed asynchronous events, a custom resource.
  const { deadLetterQueue: _deadLetterQueue, logRetention: _logRetention, ...functionProps } = props;
  const logGroup = props.logGroup ?? createLogGroup(scope, props);
  const fn = withEsbuildOnPath(
    () =>
      new NodejsFunction(scope, 'Function', {
        ...functionProps,
        runtime: props.runtime ?? Runtime.NODEJS_24_X,
        architecture: props.architecture ?? Architecture.ARM_64,
        memorySize: props.memorySize ?? DEFAULTS.memoryMegabytes,
        timeout: Duration.seconds(limits.timeoutSeconds),
        role: props.role ?? createRole(scope, props),
        environment: environmentFor(scope, props, limits, storage),
        bundling: bundlingWith(props),
        logGroup,
      }),
  );
  refuseUnsupportedMode(scope, fn);
  fn.logGroup.grantWrite(fn);
  Validations.of(fn).acknowledge({
    id: 'CloudFormation-Validate::E3717',
    reason: "This rule still has 900 s as the longest timeout. The construct checks it against Lambda's present limit.",
  });
  if (!props.runtime) {
    Validations.of(fn).acknowledge({
      id: 'AwsSolutions-L1',
      reason: 'Pinned to a supported release: the handler loads the SDK of the runtime, which must not change unasked.',
    });
  }
  return fn;
}
