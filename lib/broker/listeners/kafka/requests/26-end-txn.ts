import { EndTxn } from '@/lib/wire/kafka/schemas/transactions';
import { attemptAsync, transactionWording } from '../errors';
import { handler } from '../handler';

export const endTxn = handler(EndTxn, (request, { broker, guard, version }) =>
  attemptAsync(
    {},
    () => {
      guard.requireTransaction(request.transactionalId);
      return broker.transactions.end(request, request.commits, { renewsEpoch: version >= 5 });
    },
    transactionWording({ knowsFenced: version >= 2 }),
  ),
);
