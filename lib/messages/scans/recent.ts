import type { StoredMessage } from '@/lib/model/message';
import type { TopicReader } from '../reader';
import { Scan } from './scan';

const RECENT = { messages: 200, bytes: 2 * 1024 ** 2, timeMs: 1500 };
const MAX_PARTITIONS = 12;

/** Some of the newest messages of several partitions, whatever the filter is, for a quick idea of what a topic holds. */
export async function recentMessages(reader: TopicReader, signal: AbortSignal): Promise<StoredMessage[]> {
  const filled = (await reader.log.ranges(reader.topic)).filter(
    (range) => range.endOffset > range.startOffset,
  );
  const step = Math.ceil(filled.length / MAX_PARTITIONS);
  const chosen = filled.filter((_, index) => index % step === 0);
  const each = Math.ceil(RECENT.messages / chosen.length);
  const spans = chosen.map(({ partition, startOffset, endOffset }) => ({
    partition,
    low: Math.max(startOffset, endOffset - each),
    high: endOffset,
  }));
  return new Scan(reader.unfiltered(), spans, { backward: true }).collect({ signal, ...RECENT });
}
