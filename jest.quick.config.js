const all = require('./jest.config.js');

// `npm test` leaves the files named *.long.test.ts to `npm run test:long`. Plain `npx jest` runs both kinds.
module.exports = { ...all, testPathIgnorePatterns: [...all.testPathIgnorePatterns, '\\.long\\.test\\.ts$'] };
