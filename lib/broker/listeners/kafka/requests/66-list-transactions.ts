import { transactionStates } from '@/lib/broker/engine/transactions/transaction-record';
import { ListTransactions } from '@/lib/wire/kafka/schemas/transactions';
import { coordinatorOf } from '../coordinators';
import { handler } from '../handler';

const knownStates = new Set([...transactionStates, 'PrepareEpochFence', 'Dead']);

export const listTransactions = handler(ListTransactions, (request, { broker, guard, nodeId, endpoints }) => {
  const [states, producerIds] = [new Set(request.states), new Set(request.producerIds)];
  const running = endpoints();
  return {
    unknownStates: [...states].filter((state) => !knownStates.has(state)),
    transactions: [...broker.transactions.all()]
      .filter(
        ([{ id }, { state, producer, startedAtMs }]) =>
          coordinatorOf(id, running)?.nodeId === nodeId &&
          (states.size === 0 || states.has(state)) &&
          (producerIds.size === 0 || producerIds.has(producer.producerId)) &&
          (request.olderThanMs < 0 || broker.clock.now() - startedAtMs > request.olderThanMs) &&
          guard.allowsTransaction(id),
      )
      .map(([{ id }, { state, producer }]) => ({
        transactionalId: id,
        producerId: producer.producerId,
        state,
      })),
  };
});
