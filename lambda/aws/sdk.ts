import { describe } from '../errors/index.js';

// Each name is spelt out in an `import()`, so that a bundler can find it.
export const sqsSdk = lazily('@aws-sdk/client-sqs', () => import('@aws-sdk/client-sqs'));
export const dynamoSdk = lazily('@aws-sdk/client-dynamodb', () => import('@aws-sdk/client-dynamodb'));

/**
 * Loads a package of the AWS SDK on first use. That is when a message first fails, long after the deploy looked
 * healthy, so it must work however the handler was bundled.
 */
function lazily<Sdk extends object>(name: string, importIt: () => Promise<Sdk>): () => Promise<Sdk> {
  let loading: Promise<Sdk> | undefined;
  return () => (loading ??= load(name, importIt));
}

async function load<Sdk extends object>(name: string, importIt: () => Promise<Sdk>): Promise<Sdk> {
  // Imported here, since a bundle's banner often declares this very name at its top level.
  const { createRequire } = await import('node:module');
  const requireFromRoot = createRequire(`${process.cwd()}/`);
  // Bundled into an ES module, the SDK still calls `require` for Node's own modules, and finds none.
  if (typeof __filename === 'undefined') globalThis.require ??= requireFromRoot;
  try {
    // Split into a chunk of its own, it has nothing but a default export.
    const sdk: Sdk & { readonly default?: Sdk } = await importIt();
    return sdk.default ?? sdk;
  } catch (importError) {
    try {
      // Outside Lambda's own runtimes, only `require` looks on NODE_PATH, where a layer puts the SDK.
      return requireFromRoot(name);
    } catch {
      throw new Error(
        `${name} cannot be loaded. Bundle it, or install it beside the handler: ${describe(importError)}`,
      );
    }
  }
}
