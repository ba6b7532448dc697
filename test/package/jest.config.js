const common = require('../../jest.config.js');

module.exports = {
  ...common,
  rootDir: '../..',
  roots: ['<rootDir>/test/package'],
  testPathIgnorePatterns: [],
  globalSetup: '<rootDir>/test/package/pack.js',
  testTimeout: 600_000,
  verbose: true,
};
