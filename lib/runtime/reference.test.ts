/** The reference pages are written from the code's own tables. `npm run docs` writes them again. */
import { expect, test } from 'vitest';
import { endpoints } from '@/lib/model/api/endpoints';
import { families } from '@/lib/monitor/collecting/prometheus';
import { flagName } from './read-settings';
import { flags } from './settings';

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |\n`;
const table = (heads, rows) => [heads, heads.map(() => '---'), ...rows].map(row).join('');

const expectPage = (name, title, introduction, content) =>
  expect(
    `# ${title}\n\n<!-- Written by \`npm run docs\`. -->\n\n${introduction}\n\n${content}`,
  ).toMatchFileSnapshot(`../../docs/reference/${name}.md`);

test('the flags', () => {
  const rows = Object.entries(flags).map(([key, { value, many, help, schema }]) => {
    const usual = schema.safeParse(undefined).data;
    return [
      code([flagName(key), value].filter(Boolean).join(' ')),
      help + (many ? '; repeatable' : ''),
      String(usual || '') && code(usual),
    ];
  });
  const introduction =
    'Each is also a variable and a key of the [configuration file](../configuration.md): `--data-dir`, `SLUICE_DATA_DIR` and `dataDir`. A port of 0 takes any free one, and a repeatable flag also takes a list with commas.';
  return expectPage('flags', 'Flags', introduction, table(['Flag', 'What it does', 'Default'], rows));
});

test('the calls of the API', () => {
  const rows = Object.entries(endpoints).map(([name, { method, path, summary, role, preview }]) => [
    code(name),
    code(`${method} ${path.replace('/clusters/{cluster}/', '…/')}`) + (preview ? ' †' : ''),
    summary,
    role,
  ]);
  const introduction =
    'Paths lie under `/api/v1`, and `…` stands for `/clusters/{cluster}`. A call marked † has a [preview](../api.md#conventions). `/api/v1/openapi.json` describes every field.';
  return expectPage(
    'api',
    'Calls of the API',
    introduction,
    table(['Name', 'Call', 'What it does', 'Role'], rows),
  );
});

test('the metrics', () => {
  const rows = Object.entries(families).map(([name, help]) => [code(`sluice_${name}`), help]);
  const introduction =
    '`/metrics` serves these for [Prometheus](../monitoring.md#prometheus). Those that end in `_total` are counters, and the rest are gauges.';
  return expectPage('metrics', 'Metrics', introduction, table(['Name', 'What it is'], rows));
});
