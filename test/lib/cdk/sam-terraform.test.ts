import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { parse } from 'yaml';
import { SQS } from '../../../lambda/core/sqs.js';
import { page, ROOT, samples } from '../../support/manual.js';
import { ENTRY, granted, synth } from './support.js';

const PAGE = 'sam-terraform.md';

/** The construct's resources, under the names that the samples use. */
function constructWith(props) {
  const { template } = synth(props);
  const ours = JSON.parse(JSON.stringify(template.toJSON().Resources).replace(/Orders(\w+?)[0-9A-F]{8}\b/g, '$1'));
  const grants = granted(template).filter((grant) => !grant.startsWith('logs:'));
  return { ours, grants, variables: ours.Function.Properties.Environment.Variables };
}

const VARIANTS = [
  { title: 'as it is', edit: (sample) => sample, ...constructWith({}) },
  {
    title: 'with a rate limit',
    edit: (sample) => sample.replaceAll('## ', ''),
    ...constructWith({ maxRunsPerSecond: 4, maxConcurrency: 2 }),
  },
];

test("the table of variables lists the handler's", () => {
  const listed = [...page(PAGE).matchAll(/^\| `(UNJAM_\w+)`/gm)].map(([, name]) => name);
  expect(listed.sort()).toEqual(
    Object.keys(synth({ keepBodies: true, maxRunsPerSecond: 1 }).variables)
      .filter((name) => name !== 'NODE_OPTIONS')
      .sort(),
  );
});

test("the esbuild command gives the construct's bundle", () => {
  const out = mkdtempSync(join(tmpdir(), 'unjam-bundle-'));
  try {
    const { consumer, resource } = synth(
      { bundling: { logLevel: 'error' } },
      new App({ outdir: out, context: { 'aws:cdk:enable-asset-metadata': true } }),
    );
    const [command] = samples(PAGE, 'sh');
    const here = command
      .replace('npx esbuild handler.ts', `"${require.resolve('esbuild/bin/esbuild')}" "${ENTRY}" --log-level=error`)
      .replace('build/index.js', `"${join(out, 'index.js')}"`);
    execSync(here, { cwd: ROOT });

    const bundleIn = (folder) => readFileSync(join(out, folder, 'index.js'), 'utf8');
    expect(bundleIn('.')).toBe(bundleIn(resource(consumer.function).Metadata['aws:asset:path']));
  } finally {
    rmSync(out, { recursive: true });
  }
});

describe.each(VARIANTS)('the SAM sample $title', ({ edit, ours, grants }) => {
  const customTags = [
    { tag: '!Ref', resolve: (name) => ({ Ref: name }) },
    { tag: '!GetAtt', resolve: (path) => ({ 'Fn::GetAtt': path.split('.') }) },
  ];
  const sam = parse(edit(samples(PAGE, 'yaml')[0]), { customTags }).Resources;
  const { CodeUri, Policies, ...fn } = sam.Function.Properties;

  test.each(['Queue', 'DeadLetterQueue', 'Ledger', 'Mapping'])("has the construct's %s", (name) => {
    const { Metadata, ...resource } = ours[name];
    expect(sam[name]).toEqual(resource);
  });

  test("has the construct's function and variables", () => {
    const { Code, Role, LoggingConfig, ...settings } = ours.Function.Properties;
    expect(fn).toEqual(settings);
  });

  test("has the construct's grants", () => {
    const allowed = Policies[0].Statement.flatMap(({ Action, Resource }) =>
      Action.map((action) => `${action} on ${Resource['Fn::GetAtt'][0]}`),
    );
    expect(allowed.sort()).toEqual(grants);
  });
});

describe.each(VARIANTS)('the Terraform sample $title', ({ edit, ours, grants, variables }) => {
  const hcl = edit(samples(PAGE, 'hcl')[0]);
  const pascal = (name) => name.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());

  /** The `name = value` lines of a top-level block, nested ones included, with references followed. */
  function block(header) {
    const [body] = hcl.match(new RegExp(`^${header} \\{$.*?^\\}$`, 'ms'));
    const lines = [...body.matchAll(/^ +(\w+) += (.*[^{\n])$/gm)];
    return Object.fromEntries(lines.map(([, name, text]) => [name, evaluate(text)]));
  }
  const resource = (type, name = 'consumer') => block(`resource "${type}" "${name}"`);
  function evaluate(text) {
    const [, local] = text.match(/^local\.(\w+)$/) ?? [];
    if (local) return block('locals')[local];
    const [, type, name, attribute] = text.match(/^(aws_\w+)\.(\w+)\.(\w+)$/) ?? [];
    if (attribute === 'arn') return { 'Fn::GetAtt': [pascal(name), 'Arn'] };
    if (attribute) return ['url', 'name'].includes(attribute) ? { Ref: pascal(name) } : resource(type, name)[attribute];
    return text.replaceAll('"', '');
  }

  test("has the construct's queues and ledger", () => {
    const { MessageRetentionPeriod, VisibilityTimeout, RedrivePolicy } = ours.Queue.Properties;
    const common = {
      fifo_queue: 'true',
      max_message_size: String(SQS.messageBytes),
      message_retention_seconds: String(MessageRetentionPeriod),
    };
    expect(resource('aws_sqs_queue', 'dead_letter_queue')).toMatchObject(common);
    expect(resource('aws_sqs_queue', 'queue')).toMatchObject({
      ...common,
      visibility_timeout_seconds: String(VisibilityTimeout),
      deadLetterTargetArn: RedrivePolicy.deadLetterTargetArn,
      maxReceiveCount: String(RedrivePolicy.maxReceiveCount),
    });
    const { KeySchema, AttributeDefinitions, TimeToLiveSpecification, GlobalSecondaryIndexes } = ours.Ledger.Properties;
    const indexKeys = [...hcl.matchAll(/key_schema \{\n +attribute_name = "(\w+)"\n +key_type += "(\w+)"/g)];
    expect(indexKeys.map(([, AttributeName, KeyType]) => ({ AttributeName, KeyType }))).toEqual(
      GlobalSecondaryIndexes[0].KeySchema,
    );
    // Of two lines with one name, such as the table's `name` and the index's, this has the later.
    expect(resource('aws_dynamodb_table', 'ledger')).toMatchObject({
      hash_key: KeySchema[0].AttributeName,
      for_each: `[${AttributeDefinitions.map(({ AttributeName }) => AttributeName).join(', ')}]`,
      name: GlobalSecondaryIndexes[0].IndexName,
      projection_type: GlobalSecondaryIndexes[0].Projection.ProjectionType,
      attribute_name: TimeToLiveSpecification.AttributeName,
    });
  });

  test("has the construct's function, variables and mapping", () => {
    const { Runtime, Timeout } = ours.Function.Properties;
    expect(resource('aws_lambda_function')).toMatchObject({ ...variables, runtime: Runtime, timeout: String(Timeout) });
    expect(resource('aws_lambda_event_source_mapping')).toMatchObject({
      event_source_arn: ours.Mapping.Properties.EventSourceArn,
      batch_size: String(ours.Mapping.Properties.BatchSize),
      function_response_types: '[ReportBatchItemFailures]',
    });
    expect(resource('aws_lambda_event_source_mapping').maximum_concurrency).toBe(
      ours.Mapping.Properties.ScalingConfig?.MaximumConcurrency.toString(),
    );
  });

  test('does not end a pause at the next apply', () => {
    expect(resource('aws_lambda_event_source_mapping').ignore_changes).toBe('[enabled]');
  });

  test("has the construct's grants", () => {
    const statements = [...hcl.matchAll(/actions += (\[.*\])\n +resources = \[\w+\.(\w+)\.arn\]/g)];
    const allowed = statements.flatMap(([, actions, name]) =>
      JSON.parse(actions).map((action) => `${action} on ${pascal(name)}`),
    );
    expect(allowed.sort()).toEqual(grants);
  });
});
