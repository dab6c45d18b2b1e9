import { dirname } from 'node:path/posix';
import type { Caller } from '../../auth/caller';
import type { BrokerLog } from '../../broker-log';
import { asHttpError, HttpError } from '../../http/http-error';
import type { HttpApi, HttpCall, Reply } from '../../http/server';
import { authorize, isOpenToAll } from './needs';

export type Call = Pick<HttpCall, 'path' | 'query' | 'body'> & { caller: Caller };

/** Text is sent as it is, nothing as an empty body, and anything else as JSON. */
type Answer = string | object | void;
/** A path may end in `/*`, for any last segment. */
export type Routes = Record<`${'GET' | 'POST' | 'PUT'} /${string}`, (call: Call) => Answer | Promise<Answer>>;

export function nsqApi(routes: Routes, log: BrokerLog): HttpApi {
  const handlers = new Map(Object.entries(routes));
  const paths = new Set(Object.keys(routes).map((route) => route.split(' ')[1]));
  return {
    async answer({ method, path, search, query, body, identify }) {
      const exact = `${method} ${path}`;
      const route = handlers.has(exact) ? exact : `${method} ${dirname(path)}/*`;
      const handler = handlers.get(route);
      if (!handler)
        throw paths.has(path) ? new HttpError(405, 'METHOD_NOT_ALLOWED') : new HttpError(404, 'NOT_FOUND');
      if (/%(?![\da-f]{2})|;/i.test(search)) throw new HttpError(400, 'INVALID_REQUEST');
      const caller = identify({ isOpenToAll: isOpenToAll(route) });
      authorize(caller, route, query);
      return reply(200, await handler({ path, query, caller, body }));
    },
    refuse(cause) {
      const { status, message, detail } = asHttpError(cause, log);
      return reply(status, { message, detail });
    },
  };
}

function reply(status: number, answer: Answer): Reply {
  return typeof answer === 'object'
    ? { status, body: JSON.stringify(answer), contentType: 'application/json; charset=utf-8' }
    : { status, body: answer ?? '', contentType: 'text/plain; charset=utf-8' };
}
