import { attempt } from '../errors';
import { handler } from '../handler';
import { ledPartition, topicNamed } from '../lookups';
import { OffsetForLeaderEpoch } from '@/lib/wire/kafka/schemas/log';

export const offsetForLeaderEpoch = handler(OffsetForLeaderEpoch, (request, context) => ({
  topics: request.topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map((wanted) =>
      attempt({ index: wanted.index }, () => {
        const { epochs, endOffset: logEnd } = ledPartition(context, topicNamed(context, name), wanted);
        if (wanted.leaderEpoch < 0 || wanted.leaderEpoch > epochs.current) return;
        const { epoch, endOffset } = epochs.endOf(wanted.leaderEpoch, logEnd);
        return { leaderEpoch: epoch, endOffset };
      }),
    ),
  })),
}));
