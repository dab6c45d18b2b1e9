/** Installs and builds whatever is missing or stale. It runs before any package is there, so it imports none. */
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a program from the package's root, and ends this process if it fails. */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, ...env },
  });
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

export function toolPath(packageName, command) {
  const directory = join(root, 'node_modules', packageName);
  const { bin } = readJson(join(directory, 'package.json'));
  return join(directory, bin[command] ?? bin);
}

/** Runs a package's command with this very Node. */
export function runTool(packageName, command, args, env) {
  run(process.execPath, [toolPath(packageName, command), ...args], env);
}

export function filesUnder(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

export function ensureInstalled() {
  const isMissing = ([path, { version, optional }]) => {
    const manifest = join(root, path, 'package.json');
    return existsSync(manifest) ? readJson(manifest).version !== version : !optional;
  };
  if (!Object.entries(readJson(join(root, 'package-lock.json')).packages).some(isMissing)) return;
  console.error('Installing packages…');
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  const npm = process.env.npm_execpath;
  run(npm ? process.execPath : 'npm', npm ? [npm, ...args] : args, {
    npm_config_global: 'false',
    npm_config_dry_run: 'false',
  });
}

const parts = {
  server: {
    inputs: ['lib', 'package.json', 'scripts/bundle.js', 'scripts/licences.js'],
    output: 'dist/main.js',
  },
  pages: {
    inputs: [
      'app',
      'components',
      'public',
      'lib/model',
      'lib/support/refusal.ts',
      'lib/support/words.ts',
      'next.config.js',
      'postcss.config.js',
      'scripts/inline-exports.cjs',
      'instrumentation-client.ts',
    ],
    output: '.next/BUILD_ID',
  },
};

/** Staleness goes by content, since a checkout or a copy changes times. */
export function ensureBuilt(names = Object.keys(parts)) {
  ensureInstalled();
  for (const name of names) {
    const hash = createHash('sha256');
    for (const input of [
      ...parts[name].inputs,
      'package-lock.json',
      'tsconfig.json',
      `scripts/build-${name}.js`,
    ]) {
      for (const file of filesUnder(join(root, input))) {
        if (!file.includes('.test.')) hash.update(file.slice(root.length)).update(readFileSync(file));
      }
    }
    const digest = hash.digest('hex');
    const stamp = join(root, 'dist', `${name}.stamp`);
    if (
      existsSync(join(root, parts[name].output)) &&
      existsSync(stamp) &&
      readFileSync(stamp, 'utf8') === digest
    )
      continue;
    console.error(`Building the ${name}…`);
    rmSync(stamp, { force: true });
    run(process.execPath, [`scripts/build-${name}.js`]);
    mkdirSync(join(root, 'dist'), { recursive: true });
    writeFileSync(stamp, digest);
  }
}

/** npm passes SIGTERM to the shell that runs a script, and some shells die of it without passing it on. */
export function stopWithParent() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 50).unref();
}
