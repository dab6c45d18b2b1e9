import { ensureBuilt, run } from './setup.js';

ensureBuilt(['server']);
const { bundle } = await import('./bundle.js');
await bundle({ main: 'e2e/suites/main.ts' }, { outdir: 'dist/suites' });
run(process.execPath, ['dist/suites/main.js', ...process.argv.slice(2)]);
