import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { HttpServiceSettings } from '@/lib/model/http-service';
import { Refusal, type RefusalCode } from '@/lib/support/refusal';
import { connectionProblem, explanationOf } from './connection-problem';
import { readBody } from './read-body';
import { tlsOptions } from './settings';

const TIMEOUT_MS = { read: 8000, change: 40_000 };
const RETRY = { times: 20, afterMs: 500 };
const refusals: Record<number, RefusalCode> = {
  400: 'invalid_request',
  401: 'forbidden',
  403: 'forbidden',
  404: 'not_found',
  405: 'unsupported',
  409: 'conflict',
  422: 'invalid_request',
};
const failure = z.object({ message: z.string() });

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Reply {
  status: number;
  /** Undefined unless it is JSON. */
  body: unknown;
}

/** One request, with the service's login. Not `fetch`, which takes no certificates. Redirects are not followed. */
export async function send(
  { url, username, password = '', token, tls }: HttpServiceSettings,
  { method, path, body, timeoutMs }: { method: Method; path: string; body?: unknown; timeoutMs: number },
): Promise<Reply> {
  const basic = username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const authorization = token ? `Bearer ${token}` : basic;
  const target = new URL(`${url.replace(/\/$/, '')}/${path}`);
  const isSecure = target.protocol === 'https:';
  const request = (isSecure ? https : http).request(target, {
    ...(isSecure && tlsOptions(tls || true)),
    method,
    headers: {
      ...(authorization && { authorization }),
      ...(method !== 'GET' && { 'content-type': 'application/json' }),
    },
    signal: AbortSignal.timeout(timeoutMs),
  });
  request.on('error', () => {}).end(body === undefined ? undefined : JSON.stringify(body));
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const text = (await readBody(response)).toString();
  try {
    return { status: response.statusCode!, body: JSON.parse(text) };
  } catch {
    return { status: response.statusCode!, body: undefined };
  }
}

/** A template tag that keeps each name inside its own segment of a path. */
export function path(parts: TemplateStringsArray, ...names: (string | number)[]): string {
  if (names.some((name) => /^\.{0,2}$/.test(String(name))))
    throw new Refusal('invalid_name', 'A name needs more than dots.');
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/** A JSON API that explains its failures in a `message`, as Connect and schema registries do. */
export class HttpService {
  constructor(
    private readonly label: string,
    private readonly settings: HttpServiceSettings,
    /** What the service says when it has done nothing, and wants to be asked again. */
    private readonly busy?: RegExp,
  ) {}

  async call<Answer>(
    method: Method,
    path: string,
    shape: z.ZodType<Answer>,
    body?: unknown,
    retries = RETRY.times,
  ): Promise<Answer> {
    const timeoutMs = method === 'GET' ? TIMEOUT_MS.read : TIMEOUT_MS.change;
    const reply = await send(this.settings, { method, path, body, timeoutMs }).catch((error: Error) => {
      if (error.name === 'AbortError' && method !== 'GET')
        throw new Refusal(
          'outcome_unknown',
          `${this.label} did not answer in time, and may still do what was asked.`,
        );
      throw new Refusal(
        'unavailable',
        `${this.label} does not answer. ${explanationOf(connectionProblem('', error))}`,
      );
    });
    if (reply.status >= 300) {
      const reason = failure.safeParse(reply.body).data?.message.slice(0, 2000) ?? '';
      if (retries > 0 && this.busy?.test(reason))
        return sleep(RETRY.afterMs).then(() => this.call(method, path, shape, body, retries - 1));
      throw new Refusal(
        refusals[reply.status] ?? 'unavailable',
        `${this.label} refused (${reply.status}). ${reason}`.trim(),
      );
    }
    const parsed = shape.safeParse(reply.body);
    if (!parsed.success)
      throw new Refusal('unavailable', `${this.label} gave an answer that makes no sense. Check its URL.`);
    return parsed.data;
  }

  get<Answer>(path: string, shape: z.ZodType<Answer>): Promise<Answer> {
    return this.call('GET', path, shape);
  }

  async change(method: Method, path: string, body?: unknown): Promise<void> {
    await this.call(method, path, z.unknown(), body);
  }
}

/** For `catch`, where the service may not have the thing, or the request. */
export function ifMissing<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof Refusal && ['not_found', 'unsupported'].includes(error.code)) return value;
    throw error;
  };
}
