/** How an AMQP message looks in the console: its routing key is its key, and its properties are headers named `amqp.…`. */
import { isUtf8 } from 'node:buffer';
import { stringify } from 'lossless-json';
import { type Header, type NewMessage, NO_TIMESTAMP } from '@/lib/model/message';
import { qualify } from '@/lib/model/queue-names';
import { Refusal } from '@/lib/support/refusal';
import type { AmqpMessage } from '@/lib/wire/amqp/channel';
import type { FieldValue, NewTable } from '@/lib/wire/amqp/fields';
import { Properties, propertyNames } from '@/lib/wire/amqp/properties';
import type { StreamedMessage } from '../cluster';
import type { BorrowedMessage } from '../queue-facets';

const PROPERTY = 'amqp.';
const EXCHANGE = `${PROPERTY}exchange`;
const KEY = 'x-sluice-key';
const REPLAYS = 'x-sluice-replays';
const PERSISTENT = Buffer.from('2');
/** The server adds these to a delivery. */
const OF_A_DELIVERY = ['x-delivery-count', 'x-acquired-count', 'x-stream-offset'];

/** AMQP asks for seconds, but many publishers send milliseconds. */
export function timestampMsOf(timestamp: number): number {
  return timestamp < 1e11 ? timestamp * 1000 : timestamp;
}

export function toStreamed({ exchange, routingKey, properties, body }: AmqpMessage): StreamedMessage {
  const { headers } = properties;
  const timestamp = headers.get('timestamp_in_ms') ?? properties.get('timestamp');
  const own = propertyNames.flatMap((name): Header[] => {
    const value = properties.get(name);
    return value === undefined ? [] : [{ name: PROPERTY + name, value: bytesOf(value) }];
  });
  return {
    timestampMs: typeof timestamp === 'bigint' ? timestampMsOf(Number(timestamp)) : NO_TIMESTAMP,
    key: bytesOf(headers.get(KEY) ?? Buffer.from(routingKey)),
    value: body,
    headers: [
      ...[...headers]
        .filter(([name]) => name !== KEY && name !== 'x-stream-offset')
        .map(([name, value]) => ({ name, value: bytesOf(value) })),
      ...own,
      ...(exchange ? [{ name: EXCHANGE, value: Buffer.from(exchange) }] : []),
    ],
  };
}

function bytesOf(value: FieldValue): Buffer | null {
  return value === null || Buffer.isBuffer(value) ? value : Buffer.from(stringify(plain(value))!);
}

function plain(value: FieldValue): unknown {
  if (Buffer.isBuffer(value)) return isUtf8(value) ? value.toString() : { base64: value.toString('base64') };
  if (value instanceof Map)
    return Object.fromEntries([...value].map(([name, inner]) => [name, plain(inner)]));
  return Array.isArray(value) ? value.map(plain) : value;
}

export function deathOf({ headers }: Properties, vhost: string): BorrowedMessage['death'] {
  const deaths = headers.get('x-death');
  const latest = Array.isArray(deaths) && deaths[0] instanceof Map ? deaths[0] : undefined;
  const [reason, queue] = [latest?.get('reason'), latest?.get('queue')];
  if (!Buffer.isBuffer(reason) || !Buffer.isBuffer(queue)) return null;
  return { reason: reason.toString(), queue: qualify({ name: queue.toString(), vhost }) };
}

/**
 * Takes the sting out of what the server would act on when a message is sent again: `CC` would send more
 * copies, and another user's `user_id` is refused. Both are kept under other names.
 */
export function forResending(properties: Properties, username: string): Properties {
  const userId = properties.get('user_id') as Buffer | undefined;
  const isForeign = userId !== undefined && userId.toString() !== username;
  if (isForeign) properties.set('user_id', null);
  return properties.changeHeaders({
    drop: OF_A_DELIVERY,
    rename: { CC: 'x-sluice-cc', BCC: 'x-sluice-bcc' },
    set: isForeign ? { 'x-sluice-user-id': userId } : {},
  });
}

/** `keepsKey` is for a message whose key cannot be its routing key. */
export function propertiesOf(
  message: NewMessage,
  { username, keepsKey }: { username: string; keepsKey: boolean },
): Properties {
  const { native, key, value, headers = [], timestampMs, partition, delayMs } = message;
  if (value === null) throw new Refusal('invalid_request', 'RabbitMQ has no null messages.');
  if (partition || delayMs)
    throw new Refusal('unsupported', 'RabbitMQ messages have no partition and no delay.');
  if (native) {
    const properties = new Properties(Buffer.from(native));
    // The server counts deaths afresh after a replay.
    const set: NewTable = properties.headers.has('x-death')
      ? { [REPLAYS]: (Number(properties.headers.get(REPLAYS)) || 0) + 1 }
      : {};
    return forResending(properties, username).changeHeaders({ set });
  }
  const properties = new Properties().set('delivery_mode', PERSISTENT);
  if (timestampMs !== undefined && timestampMs >= 0)
    properties.set('timestamp', Buffer.from(String(Math.floor(timestampMs / 1000))));
  const others = new Map<string, Uint8Array | null>(keepsKey && key ? [[KEY, key]] : []);
  for (const header of headers.filter(({ name }) => name !== EXCHANGE)) {
    const property = propertyNames.find((name) => PROPERTY + name === header.name);
    if (Buffer.byteLength(header.name) > 255)
      throw new Refusal('invalid_request', 'The name of a header can have 255 bytes at most.');
    if (!property) others.set(header.name, header.value);
    else if (!properties.fits(property, header.value))
      throw new Refusal('invalid_request', `AMQP cannot hold that value in ${header.name}.`);
    else properties.set(property, header.value);
  }
  return forResending(properties.changeHeaders({ set: Object.fromEntries(others) }), username);
}
