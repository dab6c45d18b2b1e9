import type { Api } from '@/lib/api/app';

/** Adds `/mcp`, whose code is loaded on first use. Its tools call the API with the caller's own headers. */
export function withMcp(api: Api, basePath: string): Api {
  return {
    ...api,
    async fetch(request, address) {
      const { origin, pathname } = new URL(request.url);
      if (pathname !== `${basePath}/mcp`) return api.fetch(request, address);
      const { serveMcp } = await import('@/lib/mcp/server');
      const { headers, signal } = request;
      return serveMcp(request, (path, init) =>
        api.fetch(new Request(origin + basePath + path, { ...init, headers, signal }), address),
      );
    },
  };
}
