import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import cdkJson from '../../../cdk.json';
import { offlineEnvironment } from '../../../lib/local/offline.js';
import { ROOT } from '../../support/manual.js';

const node = (args, options) => promisify(execFile)(process.execPath, args, options);

describe('cdk synth, with no credentials and no Docker', () => {
  const out = mkdtempSync(join(tmpdir(), 'unjam-synth-'));
  const json = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
  const awsCalls = [];
  const aws = createServer((request, response) => {
    awsCalls.push(request.url);
    response.writeHead(400).end();
  });
  let asset;
  let variables;

  beforeAll(async () => {
    await once(aws.listen(0, '127.0.0.1'), 'listening');
    const offline = offlineEnvironment(`http://127.0.0.1:${aws.address().port}`);
    const env = { ...offline, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined, CDK_DOCKER: 'no-docker' };
    // With --strict, a warning fails it too.
    await node([require.resolve('aws-cdk/bin/cdk'), 'synth', '--strict', '--output', out], { cwd: ROOT, env });

    const resources = Object.values(json(out, 'SqsUnjam.template.json').Resources);
    const fn = resources.find(({ Type }) => Type === 'AWS::Lambda::Function');
    asset = join(out, fn.Metadata['aws:asset:path']);
    variables = fn.Properties.Environment.Variables;
  }, 180_000);

  afterAll(() => {
    aws.close();
    rmSync(out, { recursive: true });
  });

  test('calls no AWS service, and cdk.json turns off telemetry and notices', () => {
    expect(awsCalls).toEqual([]);
    expect(cdkJson).toMatchObject({ notices: false, versionReporting: false, context: { 'cli-telemetry': false } });
  });

  test('bundles lambda/ alone: nothing of the CDK, the command line or the SDK', () => {
    expect(readdirSync(asset)).toEqual(['index.js', 'index.js.map']);
    const { sources } = json(asset, 'index.js.map');
    expect(sources).toContainEqual(expect.stringMatching(/\/lambda\/handler\.ts$/));
    const library = readdirSync(join(ROOT, 'lambda'), { recursive: true }).map((name) => name.replaceAll('\\', '/'));
    const others = sources.filter((source) => !library.some((name) => source.endsWith(`/lambda/${name}`)));
    expect(others).toEqual([]);
  });

  test("gives a bundle that handles a message with the template's variables, where no SDK is installed", async () => {
    const now = String(Date.now());
    const record = {
      eventSource: 'aws:sqs',
      eventSourceARN: 'arn:aws:sqs:us-east-1:000000000000:orders.fifo',
      messageId: 'id',
      receiptHandle: 'receipt',
      body: '{"number":7}',
      attributes: {
        MessageGroupId: 'group',
        ApproximateReceiveCount: '1',
        SentTimestamp: now,
        ApproximateFirstReceiveTimestamp: now,
      },
    };
    const invoke = `require('./index.js')
      .handler({ Records: [${JSON.stringify(record)}] }, { getRemainingTimeInMillis: () => 30000 })
      .then((response) => console.log(JSON.stringify(response)))`;
    const env = Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value.Ref ?? value]));
    env.UNJAM_QUEUE_URL = 'http://127.0.0.1:1/000000000000/orders.fifo';
    const { stdout } = await node(['--eval', invoke], { cwd: asset, env });
    expect(stdout).toContain('"number":7');
    expect(stdout).toContain('{"batchItemFailures":[]}');
  });
});
