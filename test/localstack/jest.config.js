const { transform, moduleNameMapper } = require('../../jest.config.js');

// Only run.ts sets this, after it has taken the shell's credentials away or been told to keep them.
const target = process.env.UNJAM_TEST_TARGET;
if (!target) throw new Error('These tests deploy stacks. Run them with `npm run test:localstack`.');

module.exports = {
  rootDir: '../..',
  roots: ['<rootDir>/test/localstack'],
  testMatch: ['**/*.test.ts'],
  transform,
  moduleNameMapper,
  // The tests mostly wait, so all files run at once however few cores there are.
  maxWorkers: 15,
  maxConcurrency: 50,
  testTimeout: 900_000,
  verbose: true,
};
