import { subscriptionOf } from '@/lib/broker/engine/groups/member';
import { attemptAsync, errorCodes, groupWording } from '../errors';
import { handler } from '../handler';
import { JoinGroup } from '@/lib/wire/kafka/schemas/groups';

export const joinGroup = handler(JoinGroup, (request, { broker, guard, version, clientId, clientHost }) => {
  const { groupId, memberId, instanceId, protocolType } = request;
  const rebalanceTimeoutMs = version === 0 ? request.sessionTimeoutMs : request.rebalanceTimeoutMs;
  const terms = { ...request, rebalanceTimeoutMs, clientId, clientHost };

  return attemptAsync(
    { memberId },
    async () => {
      guard.requireGroup(groupId, () => subscriptionOf(terms) ?? [undefined]);
      if (version >= 4 && memberId === '' && instanceId === null) {
        return {
          errorCode: errorCodes.MEMBER_ID_REQUIRED,
          memberId: broker.groups.reserveMemberId(groupId, terms),
        };
      }
      const { replacedLeaderId, ...joined } = await broker.groups.join(groupId, terms);
      if (replacedLeaderId === undefined) return { ...joined, protocolType };
      // The restarted leader must not assign anew. Before version 9, it has to be told that another leads.
      if (version >= 9) return { ...joined, protocolType, skipAssignment: true };
      return { ...joined, protocolType, leaderId: replacedLeaderId, members: [] };
    },
    groupWording,
  );
});
