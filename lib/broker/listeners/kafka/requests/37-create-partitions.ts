import { attemptAsync } from '../errors';
import { handler } from '../handler';
import { answerEachOnce, topicNamed } from '../lookups';
import { CreatePartitions } from '@/lib/wire/kafka/schemas/topics';

export const createPartitions = handler(CreatePartitions, async ({ topics, validateOnly }, context) => ({
  topics: await answerEachOnce(
    topics,
    ({ name }) => name,
    ({ name, count, assignments }, refuseRepeat) => {
      const grow = async (): Promise<void> => {
        refuseRepeat();
        const placements = assignments?.length ? assignments.map(({ nodeIds }) => nodeIds) : undefined;
        await topicNamed(context, name).grow(count, { dryRun: validateOnly, placements });
      };
      return attemptAsync(
        { name },
        () => (validateOnly ? grow() : context.audited({ action: 'topic.grow', topic: name }, grow)),
        { invalid_replicas: 'INVALID_REPLICA_ASSIGNMENT' },
      );
    },
  ),
}));
