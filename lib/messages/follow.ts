/** Follows an id through several topics, to give one timeline of where it appeared. */
import type { EventOf } from '@/lib/model/api/client';
import type { Hop } from '@/lib/model/api/explorer';
import type { MessageDetail, MessageSelection } from '@/lib/model/api/messages';
import type { MessagePosition } from '@/lib/model/message';
import { isRefusal } from '@/lib/support/refusal';
import type { TopicReader } from './reader';
import { progressTimer } from './scans/progress-timer';
import { Scan } from './scans/scan';
import { select, TRANSACTION_WAIT_MS } from './scans/selection';

export interface FollowedTopic {
  cluster: string;
  reader: TopicReader;
  consumersOf(position: MessagePosition): Promise<MessageDetail['consumers']>;
}

const EACH_TOPIC = { messages: 100, bytes: 16 * 1024 ** 2 };
const VALUE_BYTES = 1024;

export async function* follow(
  topics: FollowedTopic[],
  selection: MessageSelection,
  signal: AbortSignal,
): AsyncIterable<EventOf<'message.follow'>> {
  const hops: Omit<Hop, 'sincePreviousMs'>[] = [];
  const problems: string[] = [];
  let complete = true;
  await topics[0]!.reader.checkFilter();
  for (const [index, followed] of topics.entries()) {
    const { cluster, reader } = followed;
    const { topic } = reader;
    const note = (...found: string[]): number =>
      problems.push(...found.map((problem) => `${topic}: ${problem}`));
    try {
      const { spans, window, offline, heldBack } = await select(reader, selection, TRANSACTION_WAIT_MS.page);
      const scan = new Scan(reader, spans, { window });
      const progress = () =>
        ({
          event: 'progress',
          data: { ...scan.status.progress, cluster, topic, topicsDone: index },
        }) as const;
      yield progress();
      const isProgressDue = progressTimer();
      for await (const found of scan.run({ signal, ...EACH_TOPIC })) {
        for (const [at, message] of (await reader.show(found, VALUE_BYTES)).entries())
          hops.push({
            cluster,
            topic,
            message: { ...message, consumers: await followed.consumersOf(found[at]!) },
          });
        if (isProgressDue()) yield progress();
      }
      note(...offline, ...heldBack, ...scan.status.problems);
      if (!scan.exhausted) note(`Only its first ${scan.status.matched} matches are shown.`);
      complete &&= scan.exhausted && scan.status.sawAll && offline.length + heldBack.length === 0;
    } catch (error) {
      // One cluster that is down must not hide the others' part of the story.
      if (!isRefusal(error) || error.code === 'invalid_request') throw error;
      note(error.message);
      complete = false;
    }
  }
  const timeOf = ({ message }: (typeof hops)[number]): number => Date.parse(message.timestamp);
  const timeline = hops
    .sort((a, b) => timeOf(a) - timeOf(b))
    .map((hop, index) => ({
      ...hop,
      sincePreviousMs: index === 0 ? null : timeOf(hop) - timeOf(hops[index - 1]!),
    }));
  yield { event: 'done', data: { hops: timeline, problems, complete } };
}
