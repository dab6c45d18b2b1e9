import { TxnOffsetCommit } from '@/lib/wire/kafka/schemas/transactions';
import { transactionWording, type Wording } from '../errors';
import { handler } from '../handler';
import { commitOffsets } from '../offset-commits';

const wording: Wording = {
  ...transactionWording({ knowsFenced: false }),
  still_ending: 'COORDINATOR_NOT_AVAILABLE',
  stale_member_epoch: 'ILLEGAL_GENERATION',
};

export const txnOffsetCommit = handler(TxnOffsetCommit, (request, context) => {
  const { broker, guard, version } = context;
  return commitOffsets(
    request,
    context,
    (changes) => {
      guard.requireTransaction(request.transactionalId);
      return broker.transactions.addOffsets(request, request, changes, { addsGroup: version >= 5 });
    },
    wording,
  );
});
