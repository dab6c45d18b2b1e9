/** Where Sluice relies on what a library does not promise, these fail once the library changes. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { freeNow } from '@/lib/support/free-now';
import { HEAP_FLOOR_FLAG, HEAP_GROWTH_FLAG, YOUNG_GROWTH_FLAG } from './garbage-collection';

const nextSource = (path) =>
  readFileSync(createRequire(import.meta.url).resolve(`next/dist/${path}`), 'utf8');

test.each([HEAP_FLOOR_FLAG, HEAP_GROWTH_FLAG, YOUNG_GROWTH_FLAG])('V8 still has %s', (flag) => {
  expect(execFileSync(process.execPath, ['--v8-options'], { encoding: 'utf8' })).toContain(`${flag} `);
});

test('a closed port still takes the buffers that are sent to it, and the shared pool is spared', () => {
  const [large, small] = [Buffer.allocUnsafe(1024 ** 2), Buffer.from('pooled')];
  freeNow([large, small]);
  expect([large.length, small.toString()]).toEqual([0, 'pooled']);
});

test('Next still prints its start-up time whatever it is told, so pages.ts still has to hold that line back', () => {
  expect(nextSource('server/lib/router-server.js')).toContain('silent: false');
  expect(nextSource('server/config.js')).toMatch(
    /const logTiming = opts.silent === false;[^]*`Running \$\{.*\} took/,
  );
});
