module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['<rootDir>/test/(browser|localstack|package|runtime)/'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  setupFiles: ['<rootDir>/test/support/offline.ts', '<rootDir>/test/support/speed.ts'],
  testTimeout: 60_000,
  // Jest's default leaves a core unused, which on a machine with two is half of it.
  maxWorkers: '100%',
  // Reading a global is slow in Jest's sandbox, and a simulation does little else.
  sandboxInjectedGlobals: ['Array', 'JSON', 'Map', 'Math', 'Number', 'Object', 'Promise', 'Set', 'String'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', transform: { useDefineForClassFields: false } } }] },
  moduleNameMapper: {
    '^sqs-unjam$': '<rootDir>/lambda/index.ts',
    '^sqs-unjam/(cdk|operator|producer|testing)$': '<rootDir>/lib/$1/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
