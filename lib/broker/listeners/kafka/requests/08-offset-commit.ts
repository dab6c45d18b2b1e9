import { OffsetCommit } from '@/lib/wire/kafka/schemas/groups';
import { groupWording } from '../errors';
import { handler } from '../handler';
import { commitOffsets } from '../offset-commits';

export const offsetCommit = handler(OffsetCommit, (request, context) =>
  commitOffsets(
    request,
    context,
    (changes) => context.broker.groups.commit(request.groupId, request, changes),
    // Kafka says GROUP_ID_NOT_FOUND here, which ends a consumer. Ours may only have outlived a restart.
    context.version >= 9 ? { ...groupWording, unknown_group: 'UNKNOWN_MEMBER_ID' } : groupWording,
  ),
);
