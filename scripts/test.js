import { ensureBuilt, run, runTool } from './setup.js';

run(process.execPath, ['scripts/check.js', 'format', 'lint', 'unused', 'types']);
ensureBuilt();
runTool('vitest', 'vitest', ['run']);

const { ensureChromium } = await import('./chromium.js');
const chromium = ensureChromium();
runTool('@playwright/test', 'playwright', ['test'], chromium ? { SLUICE_CHROMIUM: chromium } : {});
