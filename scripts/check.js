/** Runs the checks that are named. None needs a build. */
import { ensureInstalled, runTool } from './setup.js';

const checks = {
  format: () => runTool('prettier', 'prettier', ['--check', '--cache', '--log-level=warn', '.']),
  lint: () => runTool('eslint', 'eslint', ['--max-warnings=0', '.']),
  unused: () => runTool('knip', 'knip', ['--no-progress']),
  types: () => runTool('typescript', 'tsc', []),
};

ensureInstalled();
for (const name of process.argv.slice(2)) checks[name]();
