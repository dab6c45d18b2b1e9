/** Where the package's own files are, as seen from its bundle in dist/. */
import { fileURLToPath } from 'node:url';

export { version } from '@/package.json';

export const packageRoot = fileURLToPath(new URL('..', import.meta.url));

export function workerUrl(name: 'broker' | 'library' | 'message' | 'sample-traffic'): URL {
  return new URL(`./${name}-worker.js`, import.meta.url);
}
