import { attemptAsync, KafkaError } from '../errors';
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
        if (assignments?.length)
          throw new KafkaError(
            'INVALID_REPLICA_ASSIGNMENT',
            'Sluice places replicas itself. Give only the count.',
          );
        await topicNamed(context, name).grow(count, { dryRun: validateOnly });
      };
      return attemptAsync({ name }, () =>
        validateOnly ? grow() : context.audited({ action: 'topic.grow', topic: name }, grow),
      );
    },
  ),
}));
