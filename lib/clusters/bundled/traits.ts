import type { Traits } from '@/lib/model/api/traits';
import { KAFKA_OR_NSQ_NAME, NSQ_NAME } from '@/lib/model/names';
import { kafkaTraits } from '../kafka/traits';
import { nsqTraits } from '../nsq/traits';

/** It serves the clients of both Kafka and NSQ. */
export const bundledTraits: Traits = {
  label: 'Bundled broker',
  nouns: kafkaTraits.nouns,
  names: { topic: KAFKA_OR_NSQ_NAME, channel: NSQ_NAME },
  addresses: [...nsqTraits.addresses, ...kafkaTraits.addresses, { id: 'registry', label: 'Schema registry' }],
  presets: [
    ...kafkaTraits.presets,
    {
      label: 'In memory only',
      hint: 'The lowest latency. A restart, or a full buffer, drops messages.',
      config: { durability: 'memory' },
    },
  ],
  has: { partitions: true, replicas: true, deadLetters: true },
  messages: { ...kafkaTraits.messages, delay: true },
};
