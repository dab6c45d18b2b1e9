import { setTimeout as sleep } from 'node:timers/promises';
import avro from 'avsc';
import { sampleSchemas, type SchemaIds } from './plan';

const TICK_MS = 200;

type Send<Item> = (items: Item[]) => Promise<unknown>;

/** The operator is invited to stop nodes and delete things, and the traffic carries on as it can. */
export const carryOn = (): void => undefined;

/** Publishes at a rate that swells and ebbs. */
export async function produce<Item>(
  perSecond: () => number,
  make: () => Item,
  send: Send<Item>,
): Promise<never> {
  for (let owed = 0, lastMs = Date.now(); ; await sleep(TICK_MS)) {
    // After a long wait, such as for a node, it does not make up for all that it missed.
    const seconds = Math.min(2, (Date.now() - lastMs) / 1000);
    lastMs = Date.now();
    owed += perSecond() * seconds * (1 + 0.15 * Math.sin(Date.now() / 20_000)) * (0.5 + Math.random());
    const count = Math.floor(owed);
    owed -= count;
    if (count > 0) await send(Array.from({ length: count }, make)).catch(carryOn);
  }
}

/** For a service that publishes as it consumes: what it puts in the array is sent with the next tick. */
export function outbox<Item>(send: Send<Item>): Item[] {
  const waiting: Item[] = [];
  void (async () => {
    for (; ; await sleep(TICK_MS)) if (waiting.length > 0) await send(waiting.splice(0)).catch(carryOn);
  })();
  return waiting;
}

export interface Coding {
  write(value: object): Buffer;
  /** Throws on what is not one of the topic's messages. */
  read(bytes: Buffer): unknown;
}

export const json: Coding = {
  write: (value) => Buffer.from(JSON.stringify(value)),
  read: (bytes): unknown => JSON.parse(bytes.toString()),
};

/** Avro behind a zero and the schema's id, as a registry's serializers write it. */
export function codingOf(topic: keyof typeof sampleSchemas, ids: SchemaIds): Coding {
  const id = ids[topic];
  if (id === undefined) return json;
  const type = avro.Type.forSchema(sampleSchemas[topic] as avro.Schema);
  const header = Buffer.alloc(5);
  header.writeInt32BE(id, 1);
  return {
    write: (value) => Buffer.concat([header, type.toBuffer(value)]),
    read: (bytes): unknown => type.fromBuffer(bytes.subarray(header.length)),
  };
}
