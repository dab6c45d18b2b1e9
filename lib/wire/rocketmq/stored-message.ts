/** Messages as a RocketMQ broker stores them, and sends them back to back. */
import { inflateSync } from 'node:zlib';
import { decompress } from '../records/compression';

const MAX_BODY_BYTES = 64 * 1024 ** 2;
/** Its topic's length takes two bytes instead of one. */
const LONG_TOPIC_MAGIC = -626_843_477;
const flag = { compressed: 0x01, bornOnIpv6: 0x10, storedOnIpv6: 0x20 };
const IPV6_EXTRA_BYTES = 12;
/** RocketMQ's numbers for LZ4 and Zstandard, to Kafka's, whose frames are the same. Any other is zlib. */
const kafkaCodecs: Record<number, number> = { 1: 3, 2: 4 };

export interface RocketMessage {
  topic: string;
  queueId: number;
  queueOffset: number;
  storedAtMs: number;
  /** The id that says where it is stored. */
  offsetId: string;
  retries: number;
  /** Expands it, if it is compressed. */
  body(): Buffer;
  properties: [name: string, value: string][];
}

export function readStoredMessages(bytes: Buffer): RocketMessage[] {
  const messages: RocketMessage[] = [];
  for (let at = 0, size; at < bytes.length; at += size) {
    size = bytes.readUInt32BE(at);
    messages.push(readOne(bytes.subarray(at, at + size)));
  }
  return messages;
}

function readOne(record: Buffer): RocketMessage {
  const flags = record.readInt32BE(36);
  const storedAt = 56 + (flags & flag.bornOnIpv6 ? IPV6_EXTRA_BYTES : 0);
  const retriesAt = storedAt + 16 + (flags & flag.storedOnIpv6 ? IPV6_EXTRA_BYTES : 0);
  const bodyAt = retriesAt + 16;
  const topicLengthAt = bodyAt + record.readUInt32BE(bodyAt - 4);
  const topicLengthBytes = record.readInt32BE(4) === LONG_TOPIC_MAGIC ? 2 : 1;
  const topicAt = topicLengthAt + topicLengthBytes;
  const topicEnd = topicAt + record.readUIntBE(topicLengthAt, topicLengthBytes);
  const body = record.subarray(bodyAt, topicLengthAt);
  const codec = kafkaCodecs[(flags >> 8) & 7];
  return {
    topic: record.toString('utf8', topicAt, topicEnd),
    queueId: record.readInt32BE(12),
    queueOffset: Number(record.readBigInt64BE(20)),
    storedAtMs: Number(record.readBigInt64BE(storedAt)),
    offsetId: (
      record.toString('hex', storedAt + 8, retriesAt) + record.toString('hex', 28, 36)
    ).toUpperCase(),
    retries: record.readInt32BE(retriesAt),
    body() {
      if (!(flags & flag.compressed)) return body;
      return codec
        ? decompress(codec, body, MAX_BODY_BYTES)
        : inflateSync(body, { maxOutputLength: MAX_BODY_BYTES });
    },
    properties: record
      .toString('utf8', topicEnd + 2)
      .split('\x02')
      .filter((pair) => pair.includes('\x01'))
      .map((pair) => [pair.slice(0, pair.indexOf('\x01')), pair.slice(pair.indexOf('\x01') + 1)]),
  };
}

export function writeProperties(properties: [name: string, value: string][]): string {
  return properties.map(([name, value]) => `${name}\x01${value}\x02`).join('');
}
