import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

const INSTALL = 'e2e/peers/install.test.ts';

const project = (test) => ({
  resolve: base.resolve,
  test: { testTimeout: 240_000, hookTimeout: 120_000, ...test },
});

export default defineConfig({
  test: {
    globalSetup: 'e2e/peers/support/install.js',
    // Most tests wait for a cluster. More than three at once would starve each other on two cores.
    maxWorkers: 3,
    projects: [
      project({ name: 'peers', include: ['e2e/peers/*.test.ts'], exclude: [INSTALL] }),
      // Packing builds anew what the others are running.
      project({ name: 'install', include: [INSTALL], sequence: { groupOrder: 1 } }),
    ],
  },
});
