/** Runs the checks that are named, all at once. None needs a build. */
import { spawn } from 'node:child_process';
import { ensureInstalled, root, toolPath } from './setup.js';

const checks = {
  format: ['prettier', 'prettier', '--check', '--cache', '--log-level=warn', '.'],
  lint: ['eslint', 'eslint', '--max-warnings=0', '.'],
  unused: ['knip', 'knip', '--no-progress'],
  types: ['typescript', 'tsc'],
};

ensureInstalled();
for (const name of process.argv.slice(2)) {
  const [packageName, command, ...args] = checks[name];
  spawn(process.execPath, [toolPath(packageName, command), ...args], { cwd: root, stdio: 'inherit' }).on(
    'exit',
    (status) => (process.exitCode ||= status ?? 1),
  );
}
