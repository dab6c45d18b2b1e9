import { InitProducerId } from '@/lib/wire/kafka/schemas/log';
import { attemptAsync, KafkaError, transactionWording } from '../errors';
import { handler } from '../handler';

export const initProducerId = handler(InitProducerId, (request, { broker, guard, version }) =>
  attemptAsync(
    {},
    () => {
      const { transactionalId, transactionTimeoutMs, producerId, producerEpoch } = request;
      if (transactionalId === null) guard.requireSomeTopic();
      else guard.requireTransaction(transactionalId);
      if (producerId < 0 !== producerEpoch < 0)
        throw new KafkaError('INVALID_REQUEST', 'Give both a producer id and an epoch, or neither.');
      const held = producerId < 0 ? null : { producerId, producerEpoch };
      return broker.transactions.initProducer(transactionalId, transactionTimeoutMs, held);
    },
    transactionWording({ knowsFenced: version >= 4 }),
  ),
);
