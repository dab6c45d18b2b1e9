import type { CommitChange } from '@/lib/broker/engine/groups/groups';
import type { RequestOf, ResponseOf } from '@/lib/wire/kafka/codec/api';
import type { OffsetCommit } from '@/lib/wire/kafka/schemas/groups';
import { attempt, attemptAsync, errorCodes, KafkaError, type Wording } from './errors';
import type { Context } from './handler';
import { findTopic } from './lookups';

const MAX_METADATA_LENGTH = 4096;

/** What OffsetCommit and TxnOffsetCommit share. `save` gets the offsets that pass, and its outcome is theirs. */
export async function commitOffsets(
  request: Pick<RequestOf<typeof OffsetCommit>, 'groupId' | 'topics'>,
  context: Context,
  save: (changes: CommitChange[]) => Promise<void>,
  wording: Wording,
): Promise<ResponseOf<typeof OffsetCommit>> {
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
    return save(changes);
  };
  const { errorCode } = await attemptAsync({ errorCode: errorCodes.NONE }, commit, wording);
  for (const outcome of accepted) outcome.errorCode = errorCode;
  return { topics };
}
