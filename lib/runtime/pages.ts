import { cp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { once } from 'es-toolkit';
import { packageRoot } from './installation';
import { withScripts } from './page-scripts';

const PLACEHOLDER = '/__SLUICE_BASE_PATH__';

export type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

interface PageOptions {
  dev: boolean;
  basePath: string;
  /** Where a copy of the pages may be kept. */
  scratchDirectory: string;
  server: Server;
  host: string;
  port: number;
}

/** Next takes longer to load than all the rest, and as much memory, so it waits for the first page. */
export async function startPages(options: PageOptions): Promise<PageHandler> {
  // In development, Next must take the server's upgrades before any browser asks.
  if (options.dev) return loadPages(options);
  const load = once(() => loadPages(options));
  return async (request, response) => (await load())(request, response);
}

async function loadPages({
  dev,
  basePath,
  scratchDirectory,
  server,
  host,
  port,
}: PageOptions): Promise<PageHandler> {
  Object.assign(process.env, {
    NODE_ENV: dev ? 'development' : 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    SLUICE_PAGES_BASE_PATH: basePath,
  });
  await rm(scratchDirectory, { recursive: true, force: true });
  const dir = dev || basePath === '' ? packageRoot : await copyWithBasePath(scratchDirectory, basePath);
  const { default: next } = await import('next');
  const app = next({ dev, dir, httpServer: server, hostname: host, port });
  // Next reports how long its configuration took, which no option turns off and which is no line of JSON.
  // workarounds.test.ts fails once Next changes that.
  const { log } = console;
  if (!dev)
    console.log = (...parts) =>
      /Running next.config.* took/.test(parts.join(' ')) ? undefined : log(...parts);
  await app.prepare().finally(() => (console.log = log));
  const pages = app.getRequestHandler();
  return dev ? pages : withScripts(pages, join(dir, '.next'), basePath);
}

/** Fills in the templates that scripts/build-pages.js has left. The package itself may be read-only. */
async function copyWithBasePath(directory: string, basePath: string): Promise<string> {
  const filter = (path: string): boolean => !/^\.next.(cache|dev)$|\.map$/.test(relative(packageRoot, path));
  for (const name of await readdir(packageRoot)) {
    if (!['.next', 'public', 'next.config.js', 'package.json'].includes(name)) continue;
    await cp(join(packageRoot, name), join(directory, name), { recursive: true, filter });
  }
  const modules = join(createRequire(import.meta.url).resolve('next/package.json'), '..', '..');
  await symlink(modules, join(directory, 'node_modules'), 'junction');

  const templates = join(packageRoot, 'dist', 'page-templates');
  for (const entry of await readdir(templates, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const template = join(entry.parentPath, entry.name);
    const text = (await readFile(template, 'utf8')).replaceAll(PLACEHOLDER, basePath);
    await writeFile(join(directory, '.next', relative(templates, template)), text);
  }
  return directory;
}
