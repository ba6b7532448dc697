const common = require('../../jest.config.js');

module.exports = {
  ...common,
  rootDir: '../..',
  roots: ['<rootDir>/test/runtime'],
  testPathIgnorePatterns: [],
  testTimeout: 300_000,
  verbose: true,
};
