import type { CommitChange } from '@/lib/broker/engine/groups/groups';
import { attempt, attemptAsync, errorCodes, groupWording, KafkaError } from '../errors';
import { handler } from '../handler';
import { findTopic } from '../lookups';
import { OffsetCommit } from '@/lib/wire/kafka/schemas/groups';

const MAX_METADATA_LENGTH = 4096;

export const offsetCommit = handler(OffsetCommit, async (request, context) => {
  const changes: CommitChange[] = [];
  const accepted: { errorCode: number }[] = [];
  const topics = request.topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map(({ index, offset, leaderEpoch, metadata }) => {
      const outcome = { index, errorCode: errorCodes.NONE };
      return attempt(outcome, () => {
        const topic = findTopic(context, name);
        const commit = { offset, leaderEpoch, metadata: metadata ?? '' };
        if (!topic?.partitions[index]) throw new KafkaError('UNKNOWN_TOPIC_OR_PARTITION');
        if (commit.metadata.length > MAX_METADATA_LENGTH) throw new KafkaError('OFFSET_METADATA_TOO_LARGE');
        changes.push({ topic, partition: index, commit });
        accepted.push(outcome);
      });
    }),
  }));
  if (changes.length === 0) return { topics };

  const commit = (): Promise<void> => {
    context.guard.requireGroup(request.groupId);
    return context.broker.groups.commit(request.groupId, request, changes);
  };
  const { errorCode } = await attemptAsync({ errorCode: errorCodes.NONE }, commit, groupWording);
  for (const outcome of accepted) outcome.errorCode = errorCode;
  return { topics };
});
