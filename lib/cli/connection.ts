import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type ApiClient, ApiError, createClient } from '@/lib/model/api/client';
import type { ErrorBody } from '@/lib/model/api/values';
import { Failure } from './failure';

/** The options that every command takes. */
export interface CommonOptions {
  url: string;
  cluster?: string;
  json?: boolean;
  yes?: boolean;
  wait?: boolean;
  reason?: string;
}

/** The way to a running Sluice. */
export class Connection {
  readonly api: ApiClient = createClient((path, init) => this.send(path, init));
  private readonly url: string;

  constructor(readonly options: CommonOptions) {
    this.url = (options.url.includes('://') ? options.url : `http://${options.url}`).replace(/\/+$/, '');
    if (!/^https?:/.test(this.url) || !URL.canParse(this.url))
      throw new Failure('usage', '--url: Use a URL such as https://example.com/sluice.');
  }

  /** The one that was named, or else the only one. */
  async cluster(): Promise<string> {
    if (this.options.cluster) return this.options.cluster;
    const ids = (await this.api.call('cluster.list', {})).clusters.map(({ id }) => id);
    if (ids.length === 0) throw new Failure('notFound', 'This Sluice shows you no cluster.');
    if (ids.length > 1)
      throw new Failure('usage', `Choose one of ${ids.join(', ')} with --cluster or SLUICE_CLUSTER.`);
    return ids[0]!;
  }

  /** Rejects unless the call succeeded. */
  async send(path: string, init: RequestInit = {}): Promise<Response> {
    const incoming = await this.request(path, init);
    const status = incoming.statusCode!;
    const response = new Response(Readable.toWeb(incoming) as ReadableStream);
    if (status < 300 && !incoming.headers['content-type']?.startsWith('text/html')) return response;
    const { error } = ((await response.json().catch(() => null)) ?? {}) as Partial<ErrorBody>;
    if (!error?.code)
      throw new Failure(
        'unreachable',
        `${this.url} answered with status ${status}, and not as Sluice does. Check --url.`,
      );
    if (status === 401 && !process.env.SLUICE_TOKEN)
      error.message = 'This Sluice demands a login. Put a token in SLUICE_TOKEN.';
    throw new ApiError(status, { error });
  }

  /** Not `fetch`, which gives up on an answer after five minutes: an import can take longer. */
  private request(path: string, { method, body }: RequestInit): Promise<IncomingMessage> {
    const token = process.env.SLUICE_TOKEN?.trim();
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    return new Promise((resolve, reject) => {
      const request = (this.url.startsWith('https:') ? https : http).request(
        this.url + path,
        { method, headers },
        resolve,
      );
      request.on('error', ({ message, code }: NodeJS.ErrnoException) =>
        reject(
          new Failure(
            'unreachable',
            `No Sluice answers at ${this.url} (${message || code}). Start it, or give its --url.`,
          ),
        ),
      );
      if (body instanceof Blob)
        pipeline(body.stream() as unknown as AsyncIterable<Uint8Array>, request).catch(reject);
      else request.end(body);
    });
  }
}
