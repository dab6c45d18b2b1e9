import { topicsAssigned } from '../auth/guard';
import { attemptAsync } from '../errors';
import { handler } from '../handler';
import { SyncGroup } from '@/lib/wire/kafka/schemas/groups';

export const syncGroup = handler(SyncGroup, (request, { broker, guard }) =>
  attemptAsync({}, async () => {
    guard.requireGroup(request.groupId, () => topicsAssigned(request.assignments));
    const group = broker.groups.membership(request.groupId);
    const { protocolType, protocolName } = group;
    return { protocolType, protocolName, assignment: await group.sync(request) };
  }),
);
