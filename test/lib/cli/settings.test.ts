import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findTarget } from '../../../lib/cli/connect.js';
import { close, listen } from '../../../lib/local/server/loopback.js';
import { regionOf } from '../../../lib/sqs/queue-url.js';
import { useSpawnedCommand } from './spawned.js';
import { expectExplained } from './support.js';

const DEVICE = 'arn:aws:iam::123456789012:mfa/ann';
const keys = (id) => `aws_access_key_id=${id}\naws_secret_access_key=test`;
const CONFIG = `[default]\nregion=eu-west-1\n${keys('default-key')}
[profile shop]\nregion=eu-north-1\n${keys('shop-key')}
[profile admin]\nrole_arn=arn:aws:iam::123456789012:role/admin\nsource_profile=shop\nmfa_serial=${DEVICE}\n`;

const { setUp } = useSpawnedCommand();
const folder = mkdtempSync(join(tmpdir(), 'unjam-test-'));
const AWS_CONFIG_FILE = join(folder, 'config');
writeFileSync(AWS_CONFIG_FILE, CONFIG);
afterAll(() => rmSync(folder, { recursive: true }));

describe('the region and the credentials are chosen as by the AWS CLI', () => {
  const offline = { ...process.env };
  const ENV_KEYS = { AWS_ACCESS_KEY_ID: 'env-key', AWS_SECRET_ACCESS_KEY: 'test' };
  afterEach(() => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, offline);
  });

  async function chosen(options, environment) {
    for (const name of ['AWS_REGION', ...Object.keys(ENV_KEYS)]) delete process.env[name];
    Object.assign(process.env, { AWS_CONFIG_FILE }, environment);
    const { sqs } = await findTarget({ queueUrl: 'http://127.0.0.1/123456789012/orders.fifo', ...options });
    return [await sqs.config.region(), (await sqs.config.credentials()).accessKeyId];
  }

  test.each([
    [{}, {}, 'eu-west-1', 'default-key'],
    [{}, { AWS_DEFAULT_REGION: 'us-west-2' }, 'us-west-2', 'default-key'],
    [{}, { AWS_REGION: 'us-east-2', AWS_DEFAULT_REGION: 'us-west-2' }, 'us-east-2', 'default-key'],
    [{}, { AWS_REGION: '', AWS_PROFILE: '' }, 'eu-west-1', 'default-key'],
    [{ region: 'sa-east-1' }, { AWS_REGION: 'us-east-2' }, 'sa-east-1', 'default-key'],
    [{}, { AWS_DEFAULT_PROFILE: 'shop' }, 'eu-north-1', 'shop-key'],
    [{}, { AWS_PROFILE: 'shop', AWS_DEFAULT_PROFILE: 'default' }, 'eu-north-1', 'shop-key'],
    [{}, { AWS_PROFILE: 'shop', ...ENV_KEYS }, 'eu-north-1', 'env-key'],
    [{ profile: 'shop' }, { AWS_PROFILE: 'default', ...ENV_KEYS }, 'eu-north-1', 'shop-key'],
  ])('%j with %j gives %s and %s', async (options, environment, ...expected) => {
    expect(await chosen(options, environment)).toEqual(expected);
  });

  test('a profile that does not exist is refused, though there are other credentials', async () => {
    await expect(chosen({}, { AWS_PROFILE: 'shp', ...ENV_KEYS })).rejects.toThrow('profiles are default, shop, admin');
  });
});

test.each([
  ['status', { AWS_ACCESS_KEY_ID: undefined }, 'Found no AWS credentials'],
  ['send --profile nobody', {}, 'Found no AWS credentials for the profile "nobody"'],
])('"%s" with %j is explained without a stack trace', (...row) => expectExplained(setUp(), ...row));

test.each([
  ['sqs.eu-west-1.amazonaws.com', 'eu-west-1'],
  ['eu-west-1.queue.amazonaws.com', 'eu-west-1'],
  ['queue.amazonaws.com', 'us-east-1'],
  ['vpce-0a1b-2c3d.sqs.us-gov-west-1.vpce.amazonaws.com', 'us-gov-west-1'],
])('a queue URL on %s is in %s', (host, region) => {
  expect(regionOf(`https://${host}/123456789012/orders.fifo`)).toBe(region);
});

describe('a profile with mfa_serial', () => {
  const asked = [];
  const sts = createServer(async (request, response) => {
    const { SerialNumber, TokenCode } = Object.fromEntries(new URLSearchParams(await text(request)));
    asked.push({ SerialNumber, TokenCode });
    const key = '<AccessKeyId>role-key</AccessKeyId><SecretAccessKey>test</SecretAccessKey>';
    const granted = `<AssumeRoleResult><Credentials>${key}</Credentials></AssumeRoleResult>`;
    const refused = '<Error><Code>AccessDenied</Code><Message>Invalid MFA one time pass code.</Message></Error>';
    if (TokenCode === '123456') response.end(`<AssumeRoleResponse>${granted}</AssumeRoleResponse>`);
    else response.writeHead(403).end(`<ErrorResponse>${refused}</ErrorResponse>`);
  });
  let endpoint;
  beforeAll(async () => {
    endpoint = await listen(sts);
  });
  afterAll(() => close(sts));

  function withProfiles() {
    const made = setUp();
    Object.assign(made.env, { AWS_CONFIG_FILE, AWS_ENDPOINT_URL_STS: endpoint });
    asked.length = 0;
    return made;
  }

  (process.platform === 'linux' ? test : test.skip).each([
    ['unjam send --count 1 --profile admin', '123456', 0, 'Sent 1 message'],
    ["printf 'group,body\\na,x' | unjam send - --profile admin", '123456', 0, 'Sent 1 message'],
    ['unjam send --profile admin', '000000', 1, 'Invalid MFA'],
  ])('on a terminal, "%s" asks once for the code, here %s', async (line, TokenCode, code, result) => {
    const { child, ended } = withProfiles().inTerminal(line);
    child.stdin.write(`${TokenCode}\n`);
    expect(await ended).toMatchObject({ code, stdout: expect.stringMatching(`MFA code for ${DEVICE}: [^]*${result}`) });
    expect(asked).toEqual([{ SerialNumber: DEVICE, TokenCode }]);
  });

  test('elsewhere, the advice is to set keys and AWS_PROFILE, and that works', async () => {
    const { unjam, json, env } = withProfiles();
    const { stderr } = await unjam('send --profile admin');
    expect(stderr).toMatch(/aws configure export-credentials --profile admin .* AWS_PROFILE/);
    env.AWS_PROFILE = 'admin';
    expect(await json('send')).toMatchObject({ sent: 10 });
    expect(asked).toEqual([]);
  });
});
