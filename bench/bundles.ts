import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Runtime } from 'aws-cdk-lib/aws-lambda';
import { NodejsFunction } from 'aws-cdk-lib/aws-lambda-nodejs';
import { FifoConsumer } from 'sqs-unjam/cdk';

export interface Bundle {
  readonly file: string;
  readonly nodeOptions: string;
}

export type Bundles = Readonly<Record<'peer' | 'ours' | 'oursInBatches' | 'oursWithHolds', Bundle>>;

/** Each handler as its user would deploy it: ours by `FifoConsumer`, and Powertools' by `NodejsFunction`. */
export function buildBundles(folder: string): Bundles {
  const build = (name: string, deploy: (stack: Stack, entry: string) => unknown, nodeOptions = ''): Bundle => {
    const outdir = join(folder, name);
    const app = new App({ outdir });
    deploy(new Stack(app, 'Bench'), join(__dirname, 'handlers', `${name}.ts`));
    app.synth();
    const asset = readdirSync(outdir).find((file) => file.startsWith('asset.')) ?? '';
    return { file: join(outdir, asset, 'index.js'), nodeOptions };
  };
  // Without this checkout's `paths`, 'sqs-unjam' is the built package, as it is for a user.
  const bundling = { esbuildArgs: { '--log-level': 'error', '--tsconfig-raw': '{}' } };
  const withConsumer = (stack: Stack, entry: string): unknown => new FifoConsumer(stack, 'Orders', { entry, bundling });
  const plainly = (stack: Stack, entry: string): unknown =>
    new NodejsFunction(stack, 'Orders', { entry, bundling, runtime: Runtime.NODEJS_24_X });
  return {
    peer: build('powertools', plainly),
    ours: build('ours', withConsumer, '--enable-source-maps'),
    oursInBatches: build('ours-in-batches', withConsumer, '--enable-source-maps'),
    oursWithHolds: build('ours-with-holds', withConsumer, '--enable-source-maps'),
  };
}
