const common = require('../../jest.config.js');

module.exports = {
  ...common,
  rootDir: '../..',
  roots: ['<rootDir>/test/runtime'],
  testPathIgnorePatterns: [],
  verbose: true,
};
