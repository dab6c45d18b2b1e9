/** RocketMQ's remoting protocol: a JSON header and a body, on name servers and brokers alike. */
import { createHmac } from 'node:crypto';
import type { Socket } from 'node:net';
import { z } from 'zod';
import { Intake } from '../intake';

const MAX_FRAME_BYTES = 64 * 1024 ** 2;
/** Of the client, by which a server decides what it may send. This is 5.3. */
const VERSION = 475;
const IS_ANSWER = 1;

export const requestCodes = {
  send: 10,
  pull: 11,
  findByKey: 12,
  readCommit: 14,
  writeCommit: 15,
  saveTopic: 17,
  topicConfigs: 21,
  brokerConfig: 26,
  runtime: 28,
  offsetAtTime: 29,
  view: 33,
  allCommits: 43,
  clusterInfo: 106,
  saveGroup: 200,
  groupConfigs: 201,
  topicOffsets: 202,
  groupClients: 203,
  deleteGroup: 207,
  deleteTopic: 215,
  deleteRoute: 216,
  resetOffset: 222,
  clientState: 307,
  replication: 907,
} as const;

export const answerCodes = {
  success: 0,
  unsupported: 3,
  illegalMessage: 13,
  denied: 16,
  noTopic: 17,
  nothingNew: 19,
  retryAtOnce: 20,
  offsetMoved: 21,
  notFound: 22,
  noGroup: 26,
  groupOffline: 206,
} as const;

export type Fields = Record<string, string | number | boolean>;

export interface Answer {
  code: number;
  remark: string;
  fields: Record<string, string>;
  body: Buffer;
}

export interface SigningKeys {
  accessKey: string;
  secretKey: string;
}

const header = z.object({
  code: z.number(),
  flag: z.number(),
  opaque: z.number(),
  remark: z.string().nullish(),
  extFields: z.record(z.string(), z.string()).nullish(),
});

/** The signature covers the fields' values in the order of their names, and then the body. */
function signed(
  fields: Record<string, string>,
  body: Uint8Array,
  { accessKey, secretKey }: SigningKeys,
): Record<string, string> {
  const all: Record<string, string> = { ...fields, AccessKey: accessKey };
  const hmac = createHmac('sha1', secretKey);
  for (const name of Object.keys(all).sort()) hmac.update(all[name]!);
  return { ...all, Signature: hmac.update(body).digest('base64') };
}

/** Many requests share a connection, and their answers come in any order. */
export class RemotingConnection {
  failure: Error | undefined;
  private readonly intake = new Intake();
  private readonly awaiting = new Map<number, (answer: Answer | Error) => void>();
  private lastId = 0;

  constructor(
    private readonly socket: Socket,
    private readonly keys: SigningKeys | undefined,
  ) {
    socket
      .setNoDelay(true)
      .on('data', (chunk: Buffer) => this.read(chunk))
      .on('error', (error) => this.end(error))
      .on('close', () => this.end());
  }

  call(code: number, fields: Fields, body: Uint8Array, timeoutMs: number): Promise<Answer> {
    if (this.failure) return Promise.reject(this.failure);
    const opaque = ++this.lastId;
    const texts = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, String(value)]));
    const extFields = this.keys ? signed(texts, body, this.keys) : texts;
    const json = Buffer.from(
      JSON.stringify({ code, language: 'OTHER', version: VERSION, opaque, flag: 0, extFields }),
    );
    const lengths = Buffer.alloc(8);
    lengths.writeUInt32BE(4 + json.length + body.length);
    // Its first byte is left 0, which says that the header is JSON.
    lengths.writeUIntBE(json.length, 5, 3);
    this.socket.write(Buffer.concat([lengths, json, body]));
    return new Promise((resolve, reject) => {
      const settle = (answer: Answer | Error): void => {
        clearTimeout(timer);
        this.awaiting.delete(opaque);
        if (answer instanceof Error) reject(answer);
        else resolve(answer);
      };
      const timer = setTimeout(() => settle(new Error('It timed out.')), timeoutMs);
      this.awaiting.set(opaque, settle);
    });
  }

  end(error = new Error('Connection closed')): void {
    this.failure ??= error;
    this.socket.destroy();
    for (const settle of this.awaiting.values()) settle(this.failure);
  }

  private read(chunk: Buffer): void {
    this.intake.add(chunk);
    try {
      for (let bytes; (bytes = this.intake.peek()) && bytes.length >= 8;) {
        const size = 4 + bytes.readUInt32BE();
        if (size < 8 || size > MAX_FRAME_BYTES) throw new RangeError('That is no RocketMQ frame.');
        const isWhole = bytes.length >= size;
        this.intake.consume(isWhole ? size : 0, isWhole ? 8 : size);
        if (isWhole) this.takeFrame(bytes.subarray(0, size));
      }
    } catch (error) {
      this.end(error as Error);
    }
  }

  private takeFrame(frame: Buffer): void {
    const bodyAt = 8 + frame.readUIntBE(5, 3);
    const { code, flag, opaque, remark, extFields } = header.parse(
      JSON.parse(frame.toString('utf8', 8, bodyAt)),
    );
    // Brokers also push requests, which are meant for producers and consumers.
    if (flag & IS_ANSWER)
      this.awaiting.get(opaque)?.({
        code,
        remark: remark ?? '',
        fields: extFields ?? {},
        body: frame.subarray(bodyAt),
      });
  }
}
