import type { Traits } from '@/lib/model/api/traits';
import { KAFKA_NAME } from '@/lib/model/names';
import { retentionPresets } from '../presets';

export const kafkaTraits: Traits = {
  label: 'Kafka',
  nouns: { topic: 'topic', partition: 'partition', node: 'node', namespace: null },
  names: { topic: KAFKA_NAME },
  addresses: [
    {
      id: 'kafka',
      label: 'Kafka',
      publish: {
        command: "echo 'first message' | kcat -P -b {address} -t {topic}",
        topics: KAFKA_NAME.pattern,
      },
    },
  ],
  presets: retentionPresets,
  has: { partitions: true, replicas: true },
  messages: { key: true, headers: true, position: true, tombstone: true, timestamp: true, delay: false },
};
