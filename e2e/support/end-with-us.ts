import type { ChildProcess } from 'node:child_process';

const running = new Set<ChildProcess>();
process.once('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** Keeps a test or a benchmark that fails from leaving its servers running. */
export function endWithUs<Child extends ChildProcess>(child: Child) {
  running.add(child);
  return child.once('exit', () => running.delete(child));
}
