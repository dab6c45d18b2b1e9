#!/usr/bin/env node
import { existsSync } from 'node:fs';
import module from 'node:module';

const entry = new URL('../dist/main.js', import.meta.url);
if (!existsSync(entry)) {
  console.error(
    'sluice: This copy was never built. Install it without --ignore-scripts, or run `npm start` in a clone.',
  );
  process.exit(1);
}
// From Node 22 on.
module.enableCompileCache?.();
const { main } = await import(entry.href);
await main(process.argv);
