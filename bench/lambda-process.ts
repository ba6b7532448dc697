// One Lambda process. It loads a bundle as AWS's runtime client does, invokes it, and reports what each step took.
// Standard output is the handler's own, so the steps come on standard input and the report goes to descriptor 3.
import { readFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';

export interface Step {
  readonly event: SQSEvent;
  readonly times: number;
}

export interface Job {
  readonly bundle: string;
  readonly timeoutSeconds: number;
  readonly steps: readonly Step[];
}

/** For one invocation of a step, on average. The first step includes the import. */
export interface Taken {
  readonly ms: number;
  readonly cpuMs: number;
  readonly handedBack: number;
  /** The clients of the AWS SDK that the process has loaded by then, such as `sqs`. */
  readonly clients: readonly string[];
}

type Handler = (event: SQSEvent, context: object) => Promise<SQSBatchResponse>;

async function main({ bundle, timeoutSeconds, steps }: Job): Promise<void> {
  // The client has this loaded before it loads a handler.
  process.getBuiltinModule('node:http');
  const url = pathToFileURL(bundle).href;
  const report: Taken[] = [];
  let handler: Handler | undefined;

  for (const { event, times } of steps) {
    const [start, cpuAtStart] = [process.hrtime.bigint(), process.cpuUsage()];
    handler ??= (await import(url)).handler as Handler;
    let handedBack = 0;
    for (let count = 0; count < times; count++) {
      const endsAt = Date.now() + timeoutSeconds * 1000;
      const context = { awsRequestId: 'request', getRemainingTimeInMillis: () => endsAt - Date.now() };
      handedBack += (await handler(event, context)).batchItemFailures.length;
    }
    const { user, system } = process.cpuUsage(cpuAtStart);
    const ms = Number(process.hrtime.bigint() - start) / 1e6;
    const loaded = Object.keys(createRequire(bundle).cache);
    const clients = [...new Set(loaded.flatMap((path) => /@aws-sdk.client-(\w+)/.exec(path)?.[1] ?? []))];
    report.push({ ms: ms / times, cpuMs: (user + system) / 1000 / times, handedBack: handedBack / times, clients });
  }
  writeSync(3, JSON.stringify(report));
}

void main(JSON.parse(readFileSync(0, 'utf8')));
