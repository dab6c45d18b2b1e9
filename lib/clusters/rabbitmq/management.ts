import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { z } from 'zod';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';
import { connectionProblem, NodeProblem, nobodyAnswers } from '../connection-problem';
import { ownTurn } from '../own-turn';
import { readBody } from '../read-body';
import { tlsOptions } from '../settings';
import { failure } from './answers';
import type { RabbitSettings } from './settings';

/** Listing tens of thousands of queues takes the server many seconds. */
const TIMEOUT_MS = 30_000;
const CONNECT_TIMEOUT_MS = 3000;
/** The server closes an idle connection after 5 seconds, which is just when the next sample would use it. */
const IDLE_LIMIT_MS = 2000;
const refusals: Record<number, RefusalCode> = {
  400: 'invalid_request',
  401: 'forbidden',
  403: 'forbidden',
  404: 'not_found',
};

/** A path with each name encoded. */
export function at(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

export function addressOf({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || { 'http:': 80, 'https:': 443, 'amqp:': 5672, 'amqps:': 5671 }[protocol]}`;
}

interface Request {
  method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  path: string;
  body?: object;
  headers?: Record<string, string>;
}

/** RabbitMQ's management API. Any node answers for the whole cluster, so it keeps to one until that one fails. */
export class Management {
  /** The one that last answered comes first. */
  urls: URL[];
  private readonly agents: Record<string, http.Agent>;

  constructor(private readonly settings: RabbitSettings) {
    this.urls = settings.urls.map((url) => new URL(url));
    const pooled = { keepAlive: true, timeout: IDLE_LIMIT_MS };
    this.agents = {
      'http:': new http.Agent(pooled),
      'https:': new https.Agent({ ...pooled, ...tlsOptions(settings.tls) }),
    };
  }

  async get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
    const failures: [string, unknown][] = [];
    for (const url of this.urls) {
      try {
        const bytes = await this.send(url, { method: 'GET', path });
        await ownTurn();
        const answer = schema.parse(JSON.parse(bytes.toString()));
        this.urls = [url, ...this.urls.filter((other) => other !== url)];
        return answer;
      } catch (error) {
        if (isRefusal(error) && error.code !== 'unavailable') throw error;
        failures.push([addressOf(url), isRefusal(error) ? error : connectionProblem(addressOf(url), error)]);
      }
    }
    throw nobodyAnswers('RabbitMQ node', failures);
  }

  /** It goes to one node only, since a change that got no answer may have happened. */
  async change(request: Request): Promise<void> {
    const url = this.urls[0]!;
    await this.send(url, request).catch((error: NodeJS.ErrnoException) => {
      if (isRefusal(error)) throw error;
      const problem = connectionProblem(addressOf(url), error);
      throw error.code === 'ECONNREFUSED'
        ? problem
        : new Refusal('outcome_unknown', `${problem.message} Check whether it happened.`);
    });
  }

  close(): void {
    for (const agent of Object.values(this.agents)) agent.destroy();
  }

  private async send(url: URL, { method, path, body, headers }: Request): Promise<Buffer> {
    const { username, password } = this.settings;
    const request = (url.protocol === 'https:' ? https : http).request(url, {
      method,
      // Given apart from the URL, which would resolve a queue named `..`.
      path: `${url.pathname.replace(/\/(api\/?)?$/, '')}/api/${path}`,
      auth: `${username}:${password}`,
      headers: { 'content-type': 'application/json', ...headers },
      agent: this.agents[url.protocol],
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    setTimeout(
      () => request.socket?.connecting && request.destroy(new Error('It timed out.')),
      CONNECT_TIMEOUT_MS,
    ).unref();
    const [response] = (await once(
      request.on('error', () => undefined).end(body && JSON.stringify(body)),
      'response',
    )) as [http.IncomingMessage];
    const bytes = await readBody(response);
    const status = response.statusCode!;
    if (status < 300) return bytes;
    throw new NodeProblem(addressOf(url), explain(status, bytes.toString()), refusals[status]);
  }
}

function explain(status: number, body: string): string {
  const reason = body.startsWith('{') ? failure.safeParse(JSON.parse(body)).data?.reason : undefined;
  if (status === 401 && (!reason || /Login failed|Not_Authorized/.test(reason)))
    return 'It refused the login. Check the user and the password.';
  return `It answered ${status}${reason ? `: ${reason.slice(0, 300).trim()}` : ''}.`;
}
