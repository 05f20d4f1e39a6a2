import { availableParallelism } from 'node:os';

export default {
  testMatch: ['<rootDir>/{apps,libs,test}/**/*.test.ts'],
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/bench'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^#lib/(.*)$': '<rootDir>/libs/$1/src/index.ts',
    // Jest on Node 20 cannot require this ES module, which @fastify/static does.
    '^content-disposition$': '<rootDir>/test/harness/content-disposition.cjs',
    '^#package$': '<rootDir>/package.json',
    '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1.ts'],
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, useDefineForClassFields: false },
        },
      },
    ],
  },
  testSequencer: '<rootDir>/test/harness/slowest-first.mjs',
  // Tests often wait for servers, so three workers keep two cores busy. Jest keeps every ES module that it has loaded.
  maxWorkers: Math.min(4, availableParallelism() + 1),
  workerIdleMemoryLimit: '1GB',
  testTimeout: 120_000,
};
