import type { LogFacet } from '@/lib/clusters/cluster';
import type { Message } from '@/lib/model/api/messages';
import type { StoredMessage } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import type { Lens, RunTask } from './tasks';

/** A topic, a way to read it, and the threads that do the work. */
export interface Reader {
  lens: Lens;
  run: RunTask;
}

export interface LogReader extends Reader {
  log: LogFacet;
}

/** No single value can fail a page: if decoding runs wild, the bytes are shown with the reason. */
export async function show(
  { lens, run }: Reader,
  messages: StoredMessage[],
  maxValueBytes?: number,
): Promise<Message[]> {
  if (messages.length === 0) return [];
  try {
    return await run('present', lens, messages, maxValueBytes);
  } catch (error) {
    if (!isRefusal(error) || error.code !== 'too_large') throw error;
    const raw = await run('present', { ...lens, filter: { decoder: 'text' } }, messages, maxValueBytes);
    return raw.map((message) => ({ ...message, decoded: { ...message.decoded, problem: error.message } }));
  }
}
