import { attemptAsync } from '../errors';
import { handler } from '../handler';
import { ledPartition, topicNamed } from '../lookups';
import { DeleteRecords } from '@/lib/wire/kafka/schemas/log';

const HIGH_WATERMARK = -1;

export const deleteRecords = handler(DeleteRecords, async (request, context) => {
  const cut = (
    name: string,
    { index, offset }: { index: number; offset: number },
  ): Promise<{ index: number }> =>
    attemptAsync({ index }, () =>
      context.audited({ action: 'topic.deleteRecords', topic: name }, async () => {
        const topic = topicNamed(context, name);
        const partition = ledPartition(context, topic, { index });
        return {
          lowWatermark: await topic.deleteRecords(partition, offset === HIGH_WATERMARK ? 'all' : offset),
        };
      }),
    );
  return {
    topics: await Promise.all(
      request.topics.map(async ({ name, partitions }) => ({
        name,
        partitions: await Promise.all(partitions.map((each) => cut(name, each))),
      })),
    ),
  };
});
