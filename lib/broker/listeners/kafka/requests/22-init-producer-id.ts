import { attemptAsync, groupWording, KafkaError } from '../errors';
import { handler } from '../handler';
import { InitProducerId } from '@/lib/wire/kafka/schemas/log';

/** As in Kafka, a producer without transactions gets a new id each time it asks. */
export const initProducerId = handler(InitProducerId, ({ transactionalId }, { broker, guard }) =>
  attemptAsync(
    {},
    async () => {
      guard.requireSomeTopic();
      if (transactionalId !== null) throw new KafkaError('TRANSACTIONAL_ID_AUTHORIZATION_FAILED');
      return { producerId: await broker.newProducerId(), producerEpoch: 0 };
    },
    groupWording,
  ),
);
