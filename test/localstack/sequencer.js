const { default: Sequencer } = require('@jest/test-sequencer');

const isTimed = ({ path }) => path.endsWith('groups.test.ts');

/** groups.test.ts expects a retry to run within 5 s. So it starts last, when the other files' deploys are over. */
module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).toSorted((a, b) => isTimed(a) - isTimed(b));
  }
};
