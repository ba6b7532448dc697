const { AsyncLocalStorage } = require('node:async_hooks');
const { setFlagsFromString } = require('node:v8');
const { TestEnvironment } = require('jest-environment-node');

// Jest loads the code anew for each file, and most files end before V8's optimizer has earned what it costs. This makes
// it wait twelve times as long, which saves an eighth of the time. Later releases of Node do not have the flag.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=800000');

const storages = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (...args) {
  storages.add(this);
  return run.apply(this, args);
};

/**
 * Jest makes an AsyncLocalStorage for each test file and leaves it enabled. Before Node 24, every new promise visits
 * every enabled storage, so a simulation in a worker's fortieth file would take three times as long as in its first.
 */
module.exports = class extends TestEnvironment {
  async teardown() {
    for (const storage of storages) storage.disable();
    storages.clear();
    await super.teardown();
  }
};
