import { crc32 } from '@node-rs/crc32';
import type { Partitioner } from '@/lib/model/api/messages';
import type { NewMessage } from '@/lib/model/message';
import { partitionForKey } from '@/lib/wire/records/partitioner';
import { asBuffer } from './bytes';

/** How clients choose a key's partition by default: Java's, librdkafka's and Sarama's way. The first wins a tie. */
export const PARTITIONERS: Record<Partitioner, (key: Uint8Array, partitions: number) => number> = {
  murmur2: partitionForKey,
  crc32: (key, partitions) => crc32(asBuffer(key)) % partitions,
  fnv1a: (key, partitions) =>
    Math.abs(key.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5 | 0) % partitions),
};

/** Gives a partition to each message that has a key and none yet. */
export function placeByKey(
  messages: NewMessage[],
  partitioner: Partitioner | null | undefined,
  partitions: number,
): NewMessage[] {
  // This is what every cluster does by itself, with the freshest count of partitions.
  if (!partitioner || partitioner === 'murmur2' || partitions === 0) return messages;
  return messages.map((message) =>
    message.key && message.partition === undefined
      ? { ...message, partition: PARTITIONERS[partitioner](message.key, partitions) }
      : message,
  );
}
