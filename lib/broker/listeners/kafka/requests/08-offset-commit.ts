import { OffsetCommit } from '@/lib/wire/kafka/schemas/groups';
import { groupWording } from '../errors';
import { handler } from '../handler';
import { commitOffsets } from '../offset-commits';

export const offsetCommit = handler(OffsetCommit, (request, context) =>
  commitOffsets(
    request,
    context,
    (changes) => context.broker.groups.commit(request.groupId, request, changes),
    groupWording,
  ),
);
