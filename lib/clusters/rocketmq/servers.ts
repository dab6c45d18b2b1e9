import type { ConnectionOptions } from 'node:tls';
import { Semaphore } from 'es-toolkit';
import type { z } from 'zod';
import { Refusal, type RefusalCode } from '@/lib/support/refusal';
import { parseLooseJson } from '@/lib/wire/rocketmq/loose-json';
import {
  type Answer,
  answerCodes,
  type Fields,
  RemotingConnection,
  requestCodes,
  type SigningKeys,
} from '@/lib/wire/rocketmq/remoting';
import { connectionProblem, NodeProblem } from '../connection-problem';
import { tlsOptions } from '../settings';
import { dial } from '../sockets';
import type { RocketSettings } from './settings';

const TIMEOUT_MS = 4000;
/** A broker refuses what its queues of requests cannot hold. */
const MAX_REQUESTS_AT_ONCE = 32;

const refusals: Record<number, RefusalCode> = {
  [answerCodes.unsupported]: 'unsupported',
  [answerCodes.illegalMessage]: 'invalid_request',
  [answerCodes.denied]: 'forbidden',
  [answerCodes.noTopic]: 'not_found',
  [answerCodes.noGroup]: 'not_found',
};

export type Request = keyof typeof requestCodes;

/** The server is there, and said no. */
export class ServerRefusal extends NodeProblem {}

/** The connections to a cluster's name servers and brokers, opened on demand. */
export class Servers {
  private readonly links = new Map<string, { connection: RemotingConnection; room: Semaphore }>();
  private readonly tls: ConnectionOptions | undefined;
  private readonly keys: SigningKeys | undefined;
  private closed = false;

  constructor({ tls, accessKey, secretKey }: RocketSettings) {
    this.tls = tlsOptions(tls);
    this.keys = accessKey && secretKey ? { accessKey, secretKey } : undefined;
  }

  /** Any code but success, and those in `alsoFine`, is a refusal. */
  async call(
    address: string,
    request: Request,
    fields: Fields = {},
    { body = Buffer.alloc(0), alsoFine = [] }: { body?: Uint8Array; alsoFine?: number[] } = {},
  ): Promise<Answer> {
    const { connection, room } = this.linkTo(address);
    await room.acquire();
    const answer = await connection
      .call(requestCodes[request], fields, body, TIMEOUT_MS)
      .catch((error: Error) => {
        // The requests that wait behind this one fail with it, and the next finds a fresh connection.
        if (request !== 'clientState') connection.end(error);
        throw connectionProblem(address, error);
      })
      .finally(() => room.release());
    if (answer.code === answerCodes.success || alsoFine.includes(answer.code)) return answer;
    const [remark = ''] = answer.remark.slice(0, 300).split('\n');
    throw new ServerRefusal(
      address,
      `RocketMQ refused (code ${answer.code}). ${remark}`,
      refusals[answer.code],
    );
  }

  async read<Schema extends z.ZodType>(
    address: string,
    request: Request,
    fields: Fields,
    schema: Schema,
  ): Promise<z.output<Schema>> {
    return bodyOf(address, await this.call(address, request, fields), schema);
  }

  close(): void {
    this.closed = true;
    for (const { connection } of this.links.values()) connection.end();
  }

  private linkTo(address: string): { connection: RemotingConnection; room: Semaphore } {
    if (this.closed) throw new Refusal('unavailable', 'Sluice has let go of this cluster.');
    let link = this.links.get(address);
    if (!link || link.connection.failure) {
      link = {
        connection: new RemotingConnection(dial(address, this.tls), this.keys),
        room: new Semaphore(MAX_REQUESTS_AT_ONCE),
      };
      this.links.set(address, link);
    }
    return link;
  }
}

export function bodyOf<Schema extends z.ZodType>(
  address: string,
  { body }: Answer,
  schema: Schema,
): z.output<Schema> {
  try {
    return schema.parse(parseLooseJson(body.toString()));
  } catch {
    throw connectionProblem(address, null);
  }
}
