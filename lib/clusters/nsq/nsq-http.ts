import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { ConnectionOptions } from 'node:tls';
import type { z } from 'zod';
import { isRefusal, type RefusalCode } from '@/lib/support/refusal';
import { splitAddress } from '@/lib/support/address';
import { connectionProblem, NodeProblem } from '../connection-problem';
import { ownTurn } from '../own-turn';
import { readBody } from '../read-body';
import { failureAnswer } from './answers';

const TIMEOUT_MS = { GET: 3000, POST: 5000 };
const refusals: Record<number, RefusalCode> = {
  400: 'invalid_request',
  403: 'forbidden',
  404: 'not_found',
  413: 'too_large',
};

export type Query = Record<string, string>;

/** The HTTP API of nsqds and lookupds. It moves to a node's HTTPS port when the node insists. */
export class NsqHttp {
  private readonly plain = new http.Agent({ keepAlive: true });
  private readonly secure: https.Agent;
  private readonly httpsPorts = new Map<string, number>();

  constructor(tls: ConnectionOptions | undefined) {
    this.secure = new https.Agent({ keepAlive: true, ...tls });
  }

  async get<Schema extends z.ZodType>(
    address: string,
    path: string,
    query: Query,
    schema: Schema,
  ): Promise<z.output<Schema>> {
    const bytes = await this.request('GET', address, path, query);
    await ownTurn();
    try {
      return schema.parse(JSON.parse(bytes.toString()));
    } catch {
      throw connectionProblem(address, null);
    }
  }

  async post(address: string, path: string, query: Query, body?: Uint8Array): Promise<void> {
    await this.request('POST', address, path, query, body);
  }

  close(): void {
    this.plain.destroy();
    this.secure.destroy();
  }

  private async request(
    method: 'GET' | 'POST',
    address: string,
    path: string,
    query: Query,
    body?: Uint8Array,
  ): Promise<Buffer> {
    const httpsPort = this.httpsPorts.get(address);
    const signal = AbortSignal.timeout(TIMEOUT_MS[method]);
    try {
      const request = (httpsPort ? https : http).request({
        ...splitAddress(address),
        ...(httpsPort ? { port: httpsPort, agent: this.secure } : { agent: this.plain }),
        method,
        path: `${path}?${new URLSearchParams(query)}`,
        headers: { accept: 'application/vnd.nsq; version=1.0' },
        signal,
      });
      const [response] = (await once(request.on('error', () => {}).end(body), 'response')) as [
        http.IncomingMessage,
      ];
      const bytes = await readBody(response);
      if (response.statusCode === 200) return bytes;
      const { message, https_port: port } = failureAnswer(bytes.toString());
      if (port && !httpsPort) {
        this.httpsPorts.set(address, port);
        return await this.request(method, address, path, query, body);
      }
      throw new NodeProblem(
        address,
        `It answered ${response.statusCode} ${message}.`,
        refusals[response.statusCode!],
      );
    } catch (error) {
      if (isRefusal(error)) throw error;
      this.httpsPorts.delete(address);
      if (!signal.aborted || method === 'GET') throw connectionProblem(address, error);
      throw new NodeProblem(address, 'It did not answer in time, and may still do what was asked.');
    }
  }
}
