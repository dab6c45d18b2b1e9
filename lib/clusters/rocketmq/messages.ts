/** How a RocketMQ message looks in the console: `KEYS` is its key, and its other properties are headers. */
import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import type { NewMessage, StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import type { RocketMessage } from '@/lib/wire/rocketmq/stored-message';

const KEYS = 'KEYS';
const MESSAGE_ID = 'UNIQ_KEY';
/** A broker acts on these. On a message that is sent again, they would delay it or take it to its old topic. */
const STEERING =
  /^(DELAY|REAL_TOPIC|REAL_QID|MIN_OFFSET|MAX_OFFSET|TRAN_MSG|PGROUP|POP_CK|INNER_.*|TIMER_.*|__STARTDELIVERTIME)$/;

export function toStored(message: RocketMessage, partition: number): StoredMessage {
  const keys = message.properties.find(([name]) => name === KEYS)?.[1];
  return {
    partition,
    offset: message.queueOffset,
    timestampMs: message.storedAtMs,
    key: keys === undefined ? null : Buffer.from(keys),
    value: message.body(),
    headers: message.properties
      .filter(([name]) => name !== KEYS)
      .map(([name, value]) => ({ name, value: Buffer.from(value) })),
  };
}

/** Refuses what RocketMQ would drop or garble. */
export function propertiesOf({
  key,
  value,
  headers = [],
  delayMs,
}: NewMessage): [name: string, value: string][] {
  if (!value?.length) throw new Refusal('invalid_request', 'RocketMQ has no null or empty messages.');
  const given = [
    ...(key ? [{ name: KEYS, value: key }] : []),
    ...headers.filter(({ name }) => !STEERING.test(name)),
  ];
  const properties = new Map<string, string>();
  for (const header of given) {
    const text = Buffer.from(header.value ?? []).toString();
    const hasSeparator = [header.name, text].some((part) => part.includes('\x01') || part.includes('\x02'));
    if (!header.name || !text || hasSeparator || !isUtf8(header.value!) || properties.has(header.name))
      throw new Refusal(
        'invalid_request',
        'RocketMQ takes a key, and each header once, only as text that is not empty.',
      );
    properties.set(header.name, text);
  }
  if (!properties.has(MESSAGE_ID)) properties.set(MESSAGE_ID, randomBytes(16).toString('hex').toUpperCase());
  if (delayMs) properties.set('TIMER_DELAY_MS', String(delayMs));
  return [...properties];
}
