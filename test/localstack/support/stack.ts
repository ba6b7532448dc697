import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitUntilStackDeleteComplete } from '@aws-sdk/client-cloudformation';
import { OUTPUTS } from '../../../lib/cdk/outputs.js';
import { ROOT } from '../../support/manual.js';
import { cloudFormation, lambda } from './clients.js';
import { eventually } from './eventually.js';
import { cdk } from './programs.js';

/** The values of `cdk deploy -c name=value`. */
type Context = Readonly<Record<string, string | number>>;

export interface Stack {
  readonly name: string;
  readonly queueUrl: string;
  readonly deadLetterQueueUrl: string;
  readonly functionName: string;
  readonly mappingId: string;
  /** Runs `cdk deploy` on this stack again. */
  deploy(context: Context): Promise<void>;
}

interface Source {
  /** In place of the project's app. */
  readonly app?: string;
  /** The checkout that makes the first deploy. Later ones are made by this one. */
  readonly cwd?: string;
}

/** A stack that is deployed before this file's tests and deleted after them. */
export function deployed(label: string, context: Context, { app, cwd }: Source = {}): Stack {
  const StackName = `UnjamTest-${label}-${randomUUID().slice(0, 8)}`;

  async function deploy(context: Context, cwd = ROOT): Promise<void> {
    const output = await mkdtemp(join(tmpdir(), 'unjam-cdk-'));
    const values = Object.entries({ ...context, stackName: StackName, removalPolicy: 'destroy' });
    await cdk(
      [
        ...['deploy', '--require-approval', 'never', '--output', output],
        ...(app ? ['--app', `npx tsx ${app}`] : []),
        ...values.flatMap(([name, value]) => ['-c', `${name}=${value}`]),
      ],
      // The CDK's linter would cost each deploy seconds of CPU. .ci/cfn-lint runs it on these constructs.
      { cwd, env: { ...process.env, CDK_VALIDATION: 'false' } },
    ).finally(() => rm(output, { recursive: true }));
    Object.assign(stack, await partsOf(StackName));
  }

  const stack = { name: StackName, deploy } as Stack;
  beforeAll(() => deploy(context, cwd));
  afterAll(async () => {
    await cloudFormation.deleteStack({ StackName });
    await waitUntilStackDeleteComplete(
      { client: cloudFormation, minDelay: 1, maxDelay: 2, maxWaitTime: 600 },
      { StackName },
    );
  });
  return stack;
}

export async function setMapping(UUID: string, State: 'Enabled' | 'Disabled'): Promise<void> {
  await lambda.updateEventSourceMapping({ UUID, Enabled: State === 'Enabled' });
  await eventually(async () => expect(await lambda.getEventSourceMapping({ UUID })).toMatchObject({ State }));
}

/** Changes the function's environment, which starts new processes as a deploy does. */
export async function setVariable({ functionName: FunctionName }: Stack, name: string, value: string): Promise<void> {
  const { Environment } = await lambda.getFunctionConfiguration({ FunctionName });
  const Variables = { ...Environment?.Variables, [name]: value };
  await lambda.updateFunctionConfiguration({ FunctionName, Environment: { Variables } });
  await eventually(async () =>
    expect(await lambda.getFunctionConfiguration({ FunctionName })).toMatchObject({ LastUpdateStatus: 'Successful' }),
  );
}

async function partsOf(StackName: string): Promise<Partial<Stack>> {
  const { Stacks } = await cloudFormation.describeStacks({ StackName });
  const { StackResources } = await cloudFormation.describeStackResources({ StackName });
  const output = (key: string) => Stacks?.[0]?.Outputs?.find(({ OutputKey }) => OutputKey === key)?.OutputValue;
  const idOf = (type: string) => StackResources?.find(({ ResourceType }) => ResourceType === type)?.PhysicalResourceId;
  // LocalStack reports success for a type of resource that it lacks, and gives it this id.
  expect(StackResources?.filter(({ PhysicalResourceId }) => PhysicalResourceId === 'unknown')).toEqual([]);
  return {
    queueUrl: output(OUTPUTS.queueUrl),
    deadLetterQueueUrl: output(OUTPUTS.deadLetterQueueUrl),
    functionName: idOf('AWS::Lambda::Function'),
    mappingId: idOf('AWS::Lambda::EventSourceMapping'),
  };
}
