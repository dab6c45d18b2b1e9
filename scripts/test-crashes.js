import { ensureBuilt, runTool } from './setup.js';

ensureBuilt(['server']);
runTool('@playwright/test', 'playwright', ['test', 'crashes'], {
  CRASH_ROUNDS: process.env.CRASH_ROUNDS ?? '100',
});
