import { attempt } from '../errors';
import { handler } from '../handler';
import { Heartbeat } from '@/lib/wire/kafka/schemas/groups';

export const heartbeat = handler(Heartbeat, (request, { broker, guard }) =>
  attempt({}, () => {
    guard.requireGroup(request.groupId);
    return broker.groups.membership(request.groupId).heartbeat(request);
  }),
);
