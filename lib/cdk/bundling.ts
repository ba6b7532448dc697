import { delimiter, dirname, join } from 'node:path';

/** How a handler is bundled, for Lambda and for local runs alike. The names are those of CDK's `BundlingOptions`. */
export const BUNDLING = {
  minify: true,
  /** Logs, verdicts and rules know an error by its class name, which minifying would otherwise change. */
  keepNames: true,
  sourceMap: true,
  /** The oldest Node that this package supports, so that the bundle for Lambda also runs on your machine. */
  target: 'node20',
  /** The Lambda runtime has the SDK. Left out of the bundle, it is not even parsed until a message fails. */
  externalModules: ['@aws-sdk/*'],
};

/**
 * An ES module has no `require`, which bundled CommonJS packages such as the SDK call as they load. This declares no
 * name, so that it cannot clash with a banner of the user's.
 */
export const ESM_BANNER = "globalThis.require ??= (await import('node:module')).createRequire(import.meta.url);";

/**
 * esbuild makes each export of a CommonJS bundle a getter that cannot be redefined. OpenTelemetry and other tracers
 * wrap the handler by replacing that export, and would fail with "Cannot redefine property". A plain copy allows it.
 */
export const COMMONJS_FOOTER = 'module.exports = { ...module.exports };';

/**
 * CDK looks for esbuild among the app's own packages and on the PATH, and otherwise turns to Docker. Under pnpm or
 * Yarn, or with a linked install, this package's esbuild is in neither place.
 */
export function withEsbuildOnPath<T>(bundle: () => T): T {
  const { PATH = '' } = process.env;
  process.env.PATH = [PATH, ...esbuildFolders()].join(delimiter);
  try {
    return bundle();
  } finally {
    process.env.PATH = PATH;
  }
}

/** Where esbuild's native program is. The script in `esbuild` itself will not do, since Yarn keeps that in a zip. */
function esbuildFolders(): string[] {
  const paths = [dirname(require.resolve('esbuild'))];
  try {
    const folder = dirname(require.resolve(`@esbuild/${process.platform}-${process.arch}/package.json`, { paths }));
    // Windows has it at the top.
    return [join(folder, 'bin'), folder];
  } catch {
    // It is an optional dependency, which an install can leave out. CDK may still find an esbuild of the app's.
    return [];
  }
}
