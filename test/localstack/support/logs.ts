import { paginateFilterLogEvents, ResourceNotFoundException } from '@aws-sdk/client-cloudwatch-logs';
import { lambda, logs } from './clients.js';
import type { Stack } from './stack.js';

async function linesIn(logGroupName: string): Promise<string[]> {
  const lines: string[] = [];
  try {
    for await (const { events = [] } of paginateFilterLogEvents({ client: logs }, { logGroupName })) {
      lines.push(...events.map(({ message = '' }) => message));
    }
  } catch (error) {
    if (!(error instanceof ResourceNotFoundException)) throw error;
  }
  return lines;
}

/** All that the function has logged, oldest first. */
export async function logOf({ functionName }: Stack): Promise<string[]> {
  const { LoggingConfig } = await lambda.getFunctionConfiguration({ FunctionName: functionName });
  // LocalStack writes to the default group, whichever one the function names.
  const usual = `/aws/lambda/${functionName}`;
  const groups = new Set([LoggingConfig?.LogGroup ?? usual, usual]);
  return (await Promise.all([...groups].map(linesIn))).flat();
}

/** The line that each handler logs as a run starts. */
export interface Run {
  readonly messageId: string;
  readonly number: number;
  readonly attempt?: number;
  /** When it started, in epoch milliseconds. */
  readonly at?: number;
}

export function runsIn(log: readonly string[]): Run[] {
  return log.flatMap((line) => line.match(/\{"message":"shipping".*\}/) ?? []).map((json) => JSON.parse(json));
}
