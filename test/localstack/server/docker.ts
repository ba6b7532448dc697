import { join } from 'node:path';
import { answers, succeeds } from './commands.js';
import type { Started } from './started.js';

export async function dockerAnswers(): Promise<boolean> {
  return (await answers(['docker', 'compose', 'version'])) && answers(['docker', 'info']);
}

export async function startInDocker(endpoint: URL, signal: AbortSignal): Promise<Started> {
  const compose = ['docker', 'compose', '-f', join(__dirname, '../compose.yaml'), '-p', `sqs-unjam-${endpoint.port}`];
  const env = { ...process.env, LOCALSTACK_ADDRESS: endpoint.host };
  const stop = async (): Promise<void> => {
    await succeeds([...compose, 'down', '--volumes'], { env });
  };
  const isUp = await succeeds([...compose, 'up', '--detach'], { env, signal });
  return { how: 'in Docker', whereToLook: "Docker's output is above", hasFailed: () => !isUp, stop };
}
