import { openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import type { SQSClientConfig } from '@aws-sdk/client-sqs';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { parseKnownFiles } from '@smithy/core/config';
import { quoted } from '../../sqs/validate.js';
import { ask } from '../output.js';

export type Credentials = NonNullable<SQSClientConfig['credentials']>;

const ignore = (): void => {};
/** Without a logger, the SDK prints a long warning when it finds both a profile and keys in the environment. */
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/**
 * Chooses the profile and the credentials as the AWS CLI does: `--profile`, then keys in the environment, then
 * AWS_PROFILE or AWS_DEFAULT_PROFILE. The SDK alone would prefer AWS_PROFILE to the keys, and so another account.
 */
export async function credentialsFor(profileOption: string | undefined): Promise<Credentials> {
  const { env } = process;
  const profile = profileOption || env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE;
  if (profile) {
    // A client's own `profile` setting would leave out the profile's `endpoint_url`.
    env.AWS_PROFILE = profile;
    await checkExists(profile);
  }
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  // One provider serves all clients, so that a role is assumed, and a code asked for, only once.
  if (profileOption || !accessKeyId) return defaultProvider({ mfaCodeProvider: askForCode, logger: SILENT });
  if (!secretAccessKey)
    throw new Error('AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not. Set both, or neither.');
  return { accessKeyId, secretAccessKey, sessionToken: env.AWS_SECURITY_TOKEN || env.AWS_SESSION_TOKEN };
}

/** After a mistyped profile the SDK would go on to the machine's own role. */
async function checkExists(profile: string): Promise<void> {
  const names = Object.keys(await parseKnownFiles({})).filter((name) => !/^(sso-session|services)\./.test(name));
  if (names.includes(profile)) return;
  const advice = names.length > 0 ? `Your profiles are ${names.join(', ')}.` : 'Run "aws configure" to make one.';
  throw new Error(`Found no AWS credentials for the profile ${quoted(profile)}, which does not exist. ${advice}`);
}

async function askForCode(device: string): Promise<string> {
  if (!process.stderr.isTTY) {
    throw new Error(
      `The profile needs an MFA code for ${device}, and there is no terminal on which to ask. In a terminal, run ` +
        `"aws configure export-credentials --profile ${process.env.AWS_PROFILE ?? 'default'} --format env". Set the ` +
        'variables that it prints, and name the profile in AWS_PROFILE, not with --profile.',
    );
  }
  const question = `MFA code for ${device}: `;
  if (process.stdin.isTTY) return ask(question, process.stdin);
  // Standard input holds the messages of `send -`.
  const keyboard = new ReadStream(openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r'));
  return ask(question, keyboard).finally(() => keyboard.destroy());
}
