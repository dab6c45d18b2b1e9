import { ensureInstalled, runTool } from './setup.js';

ensureInstalled();
runTool('vitest', 'vitest', ['run', 'lib/broker/engine/simulation'], {
  SIMULATION_SEEDS: process.env.SIMULATION_SEEDS ?? '10000',
});
