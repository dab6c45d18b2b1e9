import { topicsAssigned } from '../auth/guard';
import { attemptAsync, KafkaError } from '../errors';
import { handler } from '../handler';
import { SyncGroup } from '@/lib/wire/kafka/schemas/groups';

export const syncGroup = handler(SyncGroup, (request, { broker, guard, version }) =>
  attemptAsync({}, async () => {
    guard.requireGroup(request.groupId, () => topicsAssigned(request.assignments));
    if (version >= 5 && (request.protocolType === null || request.protocolName === null))
      throw new KafkaError('INCONSISTENT_GROUP_PROTOCOL');
    const group = broker.groups.membership(request.groupId);
    const { protocolType, protocolName } = group;
    return { protocolType, protocolName, assignment: await group.sync(request) };
  }),
);
