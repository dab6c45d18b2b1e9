/**
 * Next fixes the base path at build time. So the pages are built with a placeholder, the files that hold it
 * are kept as templates for `--base-path` (lib/runtime/pages.ts), and `.next` itself is left with no base path.
 */
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { writeLicences } from './licences.js';
import { filesUnder, runTool } from './setup.js';

const PLACEHOLDER = '/__SLUICE_BASE_PATH__';
const TEMPLATES = 'dist/page-templates';

runTool('next', 'next', ['build'], {
  SLUICE_PAGES_BASE_PATH: PLACEHOLDER,
  NEXT_TELEMETRY_DISABLED: '1',
  NODE_ENV: 'production',
});

const bundled = ['.next/server', '.next/static']
  .flatMap(filesUnder)
  .filter((file) => file.endsWith('.map'))
  .flatMap((file) =>
    decodeURIComponent(
      readFileSync(file, 'utf8')
        .match(/"sources":\s*\[[^]*?"\]/g)
        ?.join() ?? '',
    ).split('"'),
  );
// Styles and fonts leave no trace in those maps.
writeLicences('pages', [...bundled, 'node_modules/tailwindcss', 'node_modules/@fontsource-variable/inter']);

rmSync(TEMPLATES, { recursive: true, force: true });
for (const file of filesUnder('.next')) {
  const name = relative('.next', file);
  if (/^(cache|dev|build|trace)|\.map$/.test(name) && !name.startsWith('build-manifest')) continue;
  const text = readFileSync(file, 'utf8');
  if (!text.includes(PLACEHOLDER)) continue;
  cpSync(file, join(TEMPLATES, name));
  writeFileSync(file, text.replaceAll(PLACEHOLDER, ''));
}
if (filesUnder(TEMPLATES).length === 0)
  throw new Error('Next no longer writes the base path into its output as text.');
