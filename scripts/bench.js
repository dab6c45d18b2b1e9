import { ensureBuilt, run } from './setup.js';

ensureBuilt();
const { bundle } = await import('./bundle.js');
await bundle(
  {
    main: 'bench/main.ts',
    'bystander-client': 'bench/bystander-client.ts',
    'bare-server': 'bench/bare-server.ts',
  },
  { outdir: 'dist/bench', alsoExternal: ['@playwright/test'] },
);
run(process.execPath, ['dist/bench/main.js', ...process.argv.slice(2)]);
