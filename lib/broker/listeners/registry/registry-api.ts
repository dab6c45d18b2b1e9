import { RegistryError } from '@/lib/broker/engine/schemas/schema-record';
import type { SchemaRegistry } from '@/lib/broker/engine/schemas/schema-registry';
import type { BrokerLog } from '../broker-log';
import { asHttpError, HttpError } from '../http/http-error';
import type { HttpApi, HttpCall, Reply } from '../http/server';

const CONTENT_TYPE = 'application/vnd.schemaregistry.v1+json';

/** Answers the paths that follow `prefix`. */
export function registryApi(registry: SchemaRegistry, prefix: string, log: BrokerLog): HttpApi {
  return {
    async answer(call) {
      const caller = call.identify();
      const { BareSchema, RegistryCall, routes } = await import('./routes');
      const [route, [first = '', second = '']] = match(Object.keys(routes), call, prefix);
      const answer = await routes[route]!(new RegistryCall(registry, call, caller), first, second);
      return reply(200, answer instanceof BareSchema ? answer.text : JSON.stringify(answer));
    },
    refuse(cause) {
      const failure = (errorCode: number, message: string): Reply =>
        reply(Number(String(errorCode).slice(0, 3)), JSON.stringify({ error_code: errorCode, message }));
      if (cause instanceof RegistryError) return failure(cause.errorCode, cause.message);
      const { status, message, detail } = asHttpError(cause, log);
      return failure(status, detail ?? message);
    },
  };
}

function reply(status: number, body: string): Reply {
  return { status, body, contentType: CONTENT_TYPE };
}

/** The route, and the segments that its stars stand for. */
function match(routes: string[], { method, path }: HttpCall, prefix: string): [string, string[]] {
  const segments = path
    .slice(prefix.length)
    .replace(/^\/+|\/+$/g, '')
    .split('/');
  const partsOf = (route: string): string[] => route.split(' ')[1]!.split('/');
  const fitting = routes.filter((route) => {
    const parts = partsOf(route);
    return (
      parts.length === segments.length &&
      parts.every((part, index) => part === '*' || part === segments[index])
    );
  });
  const route = fitting.find((each) => each.startsWith(`${method} `));
  if (!route)
    throw fitting.length > 0
      ? new HttpError(405, 'HTTP 405 Method Not Allowed')
      : new HttpError(404, 'HTTP 404 Not Found');
  try {
    return [route, segments.filter((_, index) => partsOf(route)[index] === '*').map(decodeURIComponent)];
  } catch {
    throw new HttpError(400, 'The path is not validly encoded.');
  }
}
