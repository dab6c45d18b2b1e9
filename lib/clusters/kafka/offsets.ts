import { ListOffsets } from '@/lib/wire/kafka/schemas/log';
import type { TopicMetadata } from './brokers';
import type { Link } from './link';

export const EARLIEST = -2;
export const LATEST = -1;
export const READ_COMMITTED = 1;

/** By topic, then by partition. What is unknown is missing. */
export type Offsets = Map<string, (number | undefined)[]>;
export type Wanted = { name: string; partitions: number[] }[];

/** The partitions that each broker leads. Those without a leader are left out. */
export function byLeader(topics: readonly TopicMetadata[]): Map<number, Wanted> {
  const leaders = new Map<number, Wanted>();
  for (const { name, partitions } of topics) {
    for (const { index, leaderId } of partitions) {
      if (leaderId < 0) continue;
      const wanted = leaders.get(leaderId) ?? leaders.set(leaderId, []).get(leaderId)!;
      if (wanted.at(-1)?.name !== name) wanted.push({ name: name!, partitions: [] });
      wanted.at(-1)!.partitions.push(index);
    }
  }
  return leaders;
}

export function narrowed(wanted: Wanted, keeps: (name: string, index: number) => boolean): Wanted {
  return wanted
    .map(({ name, partitions }) => ({ name, partitions: partitions.filter((index) => keeps(name, index)) }))
    .filter(({ partitions }) => partitions.length > 0);
}

export function listOffsets(
  link: Link,
  wanted: Wanted,
  timestamp: number,
  isolationLevel = 0,
): Promise<ReturnType<typeof ListOffsets.readResponse>> {
  const topics = wanted.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map((index) => ({ index, timestamp })),
  }));
  return link.call(ListOffsets, { isolationLevel, topics });
}

export function collectOffsets(
  into: Offsets,
  { topics }: ReturnType<typeof ListOffsets.readResponse>,
): Offsets {
  for (const { name, partitions } of topics) {
    const offsets = into.get(name) ?? into.set(name, []).get(name)!;
    for (const { index, errorCode, offset } of partitions)
      if (errorCode === 0 && offset >= 0) offsets[index] = offset;
  }
  return into;
}
