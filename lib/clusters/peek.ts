import type { StoredMessage } from '@/lib/model/message';
import { readMessages } from '@/lib/wire/records/record-cursor';
import type { LogFacet } from './cluster';

const READ_BYTES = 128 * 1024;
const MOST_READS = 16;

/** A few messages from an offset on, to tell something about them. What they hold must not be shown. */
export async function peek(
  log: LogFacet,
  topic: string,
  { partition, from, to }: { partition: number; from: number; to: number },
): Promise<StoredMessage[]> {
  let messages: StoredMessage[] = [];
  for (let next = from, reads = 0; next < to && reads < MOST_READS; reads++) {
    const slice = await log.read(topic, partition, next, READ_BYTES);
    const read = 'messages' in slice ? slice.messages : readMessages(partition, slice.batches);
    messages = messages.concat(read.filter(({ offset }) => offset >= next && offset < to));
    next = slice.nextOffset;
  }
  return messages;
}
