import type { SampleScene } from '@/lib/model/api/choices';
import type { ChannelSettings } from '@/lib/model/channel';

/** A small shop. An order is packed into a shipment, which is tracked, which sends an email. */
export const sampleTopics = {
  /** `fulfilment` is healthy, and `analytics` is slow. */
  'demo.orders': { partitions: 3, channels: { fulfilment: {}, analytics: {} } },
  /** Avro, from `fulfilment` to the group `demo.tracking`, on which incidents are staged. */
  'demo.shipments': { partitions: 4, channels: {} },
  /** `sender` fails on some addresses, which become dead letters. */
  'demo.emails': { partitions: 1, channels: { sender: { maxAttempts: 3 } } },
  /** One account's payment keeps failing, and blocks that key alone. */
  'demo.payments': { partitions: 3, channels: { ledger: { order: 'key' } } },
  /** Avro, written and read by Kafka clients. */
  'demo.pageviews': { partitions: 6, channels: {} },
} satisfies Record<string, { partitions: number; channels: Record<string, Partial<ChannelSettings>> }>;

export type SampleTopic = keyof typeof sampleTopics;

export const sampleSchemas = {
  'demo.shipments': {
    type: 'record',
    name: 'demo.Shipment',
    fields: [
      { name: 'order', type: 'long' },
      { name: 'carrier', type: { type: 'enum', name: 'Carrier', symbols: ['AIR', 'RAIL', 'ROAD'] } },
      { name: 'grams', type: 'int' },
    ],
  },
  'demo.pageviews': {
    type: 'record',
    name: 'demo.PageView',
    fields: [
      { name: 'path', type: 'string' },
      { name: 'loadMs', type: 'int' },
    ],
  },
} satisfies Partial<Record<SampleTopic, object>>;

/** Without the bundled registry there are none, and those topics carry JSON. */
export type SchemaIds = Partial<Record<SampleTopic, number>>;

/** What the worker is told after each sample, so that nothing piles up without bound. */
export interface Throttle {
  scene: SampleScene;
  /** Topics whose backlog is at its limit. */
  full: SampleTopic[];
  /** Whether there is room for more dead letters. */
  bounce: boolean;
  /** Whether there is room for more messages behind the blocked key. */
  block: boolean;
}
