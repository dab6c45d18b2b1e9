import { AddOffsetsToTxn } from '@/lib/wire/kafka/schemas/transactions';
import { attemptAsync, transactionWording } from '../errors';
import { handler } from '../handler';

export const addOffsetsToTxn = handler(AddOffsetsToTxn, (request, { broker, guard, version }) =>
  attemptAsync(
    {},
    () => {
      guard.requireTransaction(request.transactionalId);
      return broker.transactions.addGroup(request, request.groupId);
    },
    transactionWording({ knowsFenced: version >= 2 }),
  ),
);
