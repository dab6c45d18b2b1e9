import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { PageHandler } from './pages';

const SCRIPT = /^\/_next(\/static\/chunks\/[\w.~-]+\.js)$/;

/** Serves the pages' scripts, each compressed once. Next would compress them again for every browser. */
export function withScripts(pages: PageHandler, buildDirectory: string, basePath: string): PageHandler {
  const scripts = new LRUCache<string, Buffer>({
    max: 500,
    fetchMethod: async (path) => promisify(gzip)(await readFile(join(buildDirectory, path))),
  });
  return async (request, response) => {
    const { url = '', headers } = request;
    const [, path] = (url.startsWith(basePath) && SCRIPT.exec(url.slice(basePath.length))) || [];
    const takesGzip = /\bgzip(,|$)/.test(String(headers['accept-encoding']));
    // Next has the answer to a file that is not there.
    const script = path && takesGzip ? await scripts.fetch(path).catch(() => undefined) : undefined;
    if (!script) return pages(request, response);
    response
      .writeHead(200, {
        'content-type': 'text/javascript; charset=utf-8',
        'content-encoding': 'gzip',
        'content-length': script.length,
        'cache-control': 'public, max-age=31536000, immutable',
        vary: 'accept-encoding',
      })
      .end(script);
  };
}
