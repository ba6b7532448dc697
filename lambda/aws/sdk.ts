// Under another name, since a bundle's banner often declares `createRequire` at its top level.
import { createRequire as makeRequire } from 'node:module';
import { describe } from '../errors/index.js';

// Each name is spelt out in an `import()`, so that a bundler can find it.
export const sqsSdk = lazily('@aws-sdk/client-sqs', () => import('@aws-sdk/client-sqs'));
export const dynamoSdk = lazily('@aws-sdk/client-dynamodb', () => import('@aws-sdk/client-dynamodb'));

/**
 * Loads a package of the AWS SDK on first use. That can be when a message first fails, long after the deploy looked
 * healthy, so it must work however the handler was bundled and loaded.
 */
function lazily<Sdk extends object>(name: string, importIt: () => Promise<Sdk>): () => Promise<Sdk> {
  let loading: Promise<Sdk> | undefined;
  return () => (loading ??= load(name, importIt));
}

async function load<Sdk extends object>(name: string, importIt: () => Promise<Sdk>): Promise<Sdk> {
  const isEsModule = typeof __filename === 'undefined';
  const requireHere = (): NodeJS.Require => makeRequire(isEsModule ? `${process.cwd()}/` : __filename);
  // Bundled into an ES module, the SDK still calls `require` for Node's own modules, and finds none.
  if (isEsModule) globalThis.require ??= requireHere();
  try {
    // Split into a chunk of its own, it has nothing but a default export.
    const sdk: Sdk & { readonly default?: Sdk } = await importIt();
    return sdk.default ?? sdk;
  } catch (importError) {
    try {
      // Jest has no `import()`. And outside Lambda's own runtimes, only `require` looks on NODE_PATH, where a layer
      // puts the SDK.
      return requireHere()(name);
    } catch {
      throw new Error(
        `${name} cannot be loaded. Bundle it, or install it beside the handler: ${describe(importError)}`,
      );
    }
  }
}
