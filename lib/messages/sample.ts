/** What a topic's recent messages say about it. */
import type { ResponseOf } from '@/lib/model/api/client';
import type { Message, Partitioner, Partitioning } from '@/lib/model/api/messages';
import type { StoredMessage } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { asBuffer } from './bytes';
import { PARTITIONERS } from './partitioners';
import type { TopicReader } from './reader';
import { pack } from './scans/packed-messages';
import { recentMessages } from './scans/recent';

const SHOWN = 3;
const SHOWN_VALUE_BYTES = 4096;
/** A stream of publishes must not read the topic for each one. */
const FRESH_MS = 5000;
const detected = new WeakMap<object, Map<string, Partitioning>>();

export async function recentFields(
  reader: TopicReader,
  signal: AbortSignal,
): Promise<ResponseOf<'message.fields'>> {
  const recent = await recentMessages(reader, signal);
  return { sampled: recent.length, fields: await reader.run('listFields', pack(recent)) };
}

export async function showRecent(reader: TopicReader, signal: AbortSignal): Promise<Message[]> {
  return reader.show((await recentMessages(reader, signal)).slice(0, SHOWN), SHOWN_VALUE_BYTES);
}

/** The partitioner that the topic's own keys agree with. Clients differ, and a key on two partitions loses its order. */
export async function detectPartitioner(reader: TopicReader, signal: AbortSignal): Promise<Partitioning> {
  const partitions = reader.outline().partitions.length;
  if (partitions <= 1)
    return { partitioner: 'murmur2', detected: false, reason: 'The topic has one partition.' };
  const known = detected.get(reader.log) ?? detected.set(reader.log, new Map()).get(reader.log)!;
  const name = `${partitions} ${reader.topic}`;
  if (known.has(name)) return known.get(name)!;
  try {
    const recent = await recentMessages(reader, signal);
    const found = judge(recent, partitions);
    if (recent.some(({ key }) => key?.length)) {
      known.set(name, found);
      setTimeout(() => known.delete(name), FRESH_MS).unref();
    }
    return found;
  } catch (error) {
    // A cluster may let Sluice write to a topic that it may not read.
    if (!isRefusal(error)) throw error;
    return {
      partitioner: 'murmur2',
      detected: false,
      reason: `The topic’s keys cannot be read: ${error.message}`,
    };
  }
}

function judge(recent: StoredMessage[], partitions: number): Partitioning {
  const byPlace = recent.flatMap(({ key, partition }) =>
    key?.length ? [[`${partition} ${asBuffer(key).toString('latin1')}`, { key, partition }] as const] : [],
  );
  const keys = [...new Map(byPlace).values()];
  const [best] = Object.entries(PARTITIONERS)
    .map(([name, place]) => ({
      name,
      agreeing: keys.filter(({ key, partition }) => place(key, partitions) === partition).length,
    }))
    .sort((a, b) => b.agreeing - a.agreeing);
  const { name, agreeing } = best!;
  const sample = counted(keys.length, 'recent key');
  // Any partitioner agrees with one key in every `partitions` by chance.
  if (agreeing > (keys.length * (1 + 1 / partitions)) / 2)
    return {
      partitioner: name as Partitioner,
      detected: true,
      reason: `It agrees with ${agreeing} of ${sample} in the topic.`,
    };
  return {
    partitioner: 'murmur2',
    detected: false,
    reason:
      keys.length === 0
        ? 'The topic has no recent keys to go by.'
        : `No known partitioner agrees with the topic’s ${sample}, so a key may land on another partition than before.`,
  };
}
