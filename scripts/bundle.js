import { readFileSync, rmSync } from 'node:fs';
import { build, context } from 'esbuild';
import { trimPackages } from './trim-packages.js';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Each is written to dist/ under its key. */
export const serverEntries = {
  main: 'lib/runtime/main.ts',
  library: 'lib/runtime/library/index.ts',
  'library-worker': 'lib/runtime/library/worker.ts',
  'broker-worker': 'lib/clusters/bundled/worker.ts',
  'message-worker': 'lib/messages/worker.ts',
  'sample-traffic-worker': 'lib/runtime/sample-traffic/worker.ts',
};

function options(entryPoints, { outdir = 'dist', alsoExternal = [] } = {}) {
  return {
    entryPoints,
    outdir,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    // What is imported on demand, such as the client for attached Kafka, is not even parsed until then.
    splitting: true,
    // V8 keeps every source in memory, at two bytes a character if one comment is not ASCII. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    plugins: [trimPackages],
    sourcemap: true,
    sourcesContent: false,
    metafile: true,
    alias: { '@platformatic/wasm-utils': '@platformatic/wasm-utils/bundled' },
    // Only Next and packages with native or wasm parts are installed beside Sluice. The rest is bundled.
    external: [...Object.keys(dependencies), ...alsoExternal],
    // Bundled CommonJS packages load Node's own modules with `require`.
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
    logLevel: 'warning',
  };
}

export function bundle(entryPoints, more) {
  return build(options(entryPoints, more));
}

/** Builds the server now and after each change, and calls `onBuilt` whenever that succeeds. */
export async function watchServer(onBuilt) {
  // What is in dist/ will no longer be what the stamp vouches for.
  rmSync('dist/server.stamp', { force: true });
  const restart = {
    name: 'restart',
    setup: ({ onEnd }) => onEnd(({ errors }) => (errors.length > 0 ? undefined : onBuilt())),
  };
  await (await context({ ...options(serverEntries), plugins: [trimPackages, restart] })).watch();
}
