module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['<rootDir>/test/localstack/', '<rootDir>/test/package/', '<rootDir>/test/runtime/'],
  setupFiles: ['<rootDir>/test/support/offline.ts'],
  testTimeout: 60_000,
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  moduleNameMapper: {
    '^sqs-unjam$': '<rootDir>/lambda/index.ts',
    '^sqs-unjam/(cdk|producer|testing)$': '<rootDir>/lib/$1/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
