import { planMoves } from '@/lib/broker/engine/topics/reassignments';
import { AlterPartitionReassignments } from '@/lib/wire/kafka/schemas/reassignments';
import { attempt, attemptAsync, type Wording } from '../errors';
import { handler } from '../handler';
import { topicNamed } from '../lookups';

const wording: Wording = {
  invalid_replicas: 'INVALID_REPLICA_ASSIGNMENT',
  conflict: 'NO_REASSIGNMENT_IN_PROGRESS',
};

/** Each partition is checked alone, and a topic's good ones are then saved together. */
export const alterPartitionReassignments = handler(AlterPartitionReassignments, async (request, context) => {
  const topics = request.topics.map(async ({ name, partitions }) => {
    const moves = partitions.map(({ index, replicas }) => ({ partition: index, replicas }));
    const outcomes: { index: number; errorCode: number }[] = [];
    await context.broker.slices.each(moves, (move) => {
      const check = (): void => {
        context.guard.requireCluster();
        planMoves(topicNamed(context, name), [move]);
      };
      outcomes.push(attempt({ index: move.partition, errorCode: 0 }, check, wording));
    });
    const valid = moves.filter((_, index) => outcomes[index]!.errorCode === 0);
    const reassign = (): Promise<void> =>
      context.audited({ action: 'partition.reassign', topic: name }, () =>
        topicNamed(context, name).reassign(valid),
      );
    const saved = valid.length > 0 && (await attemptAsync({}, reassign, wording));
    return {
      name,
      partitions: outcomes.map((outcome) => (outcome.errorCode === 0 ? { ...outcome, ...saved } : outcome)),
    };
  });
  return { topics: await Promise.all(topics) };
});
