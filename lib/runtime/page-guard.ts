import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Gate } from '@/lib/access/gate';
import { newSecret } from '@/lib/access/secrets';
import { Refusal } from '@/lib/support/refusal';
import type { PageHandler } from './pages';

/** The pages that lead in, and the scripts, styles and fonts, which are the same for everyone. */
const OPEN_PATHS = /^\/(login|setup|reset|icon\.svg|_next\/static\/.*)$/;

function contentSecurityPolicy(dev: boolean): string {
  const nonce = `'nonce-${newSecret()}'`;
  return [
    "default-src 'none'",
    `script-src ${nonce} 'strict-dynamic'${dev ? " 'unsafe-eval'" : ''}`,
    `style-src 'self' ${dev ? "'unsafe-inline'" : nonce}`,
    // Charts and tables are sized by style attributes.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

/** Sends strangers to the login. Pages get their data from the API, which checks the role. */
export function guardPages(
  pages: PageHandler,
  { gate, basePath, dev }: { gate: Gate; basePath: string; dev: boolean },
): PageHandler {
  return async (request: IncomingMessage, response: ServerResponse) => {
    if (!dev && request.method !== 'GET' && request.method !== 'HEAD')
      throw new Refusal('invalid_request', `Pages can only be read. The API is under ${basePath}/api/v1.`);
    const { pathname, searchParams } = new URL(`http://localhost${request.url}`);
    if (basePath && pathname === '/') return void response.writeHead(307, { location: basePath }).end();
    const path = pathname.slice(basePath.length) || '/';

    if (!gate.identify(new Headers(request.headers as Record<string, string>))) {
      if (!OPEN_PATHS.test(path)) {
        searchParams.delete('_rsc');
        const next = searchParams.size > 0 ? `${path}?${searchParams}` : path;
        const query = next === '/' ? '' : `?${new URLSearchParams({ next })}`;
        return void response.writeHead(307, { location: `${basePath}/login${query}` }).end();
      }
      // A page's own API calls keep this header, so that they cannot pass for local.
      request.headers.via = 'sluice';
    }
    // Next finds the nonce for its scripts in the request.
    const policy = (request.headers['content-security-policy'] = contentSecurityPolicy(dev));
    response.setHeader('content-security-policy', policy);
    await pages(request, response);
  };
}
