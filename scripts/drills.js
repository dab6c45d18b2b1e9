import { ensureBuilt, run } from './setup.js';

ensureBuilt(['server']);
const { bundle } = await import('./bundle.js');
await bundle({ main: 'e2e/drills/main.ts' }, { outdir: 'dist/drills' });
run(process.execPath, ['--enable-source-maps', 'dist/drills/main.js', ...process.argv.slice(2)]);
