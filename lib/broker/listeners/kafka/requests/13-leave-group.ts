import type { MemberRef } from '@/lib/broker/engine/groups/member';
import { attempt } from '../errors';
import { handler } from '../handler';
import { LeaveGroup } from '@/lib/wire/kafka/schemas/groups';

export const leaveGroup = handler(
  LeaveGroup,
  ({ groupId, memberId, members }, { broker, guard, version }) => {
    // Admin clients remove static members this way, whichever protocol their group speaks.
    const leave = (member: MemberRef): void =>
      member.instanceId !== null && broker.groups.all.get(groupId)?.type === 'consumer'
        ? broker.groups.removeStaticMember(groupId, member.instanceId)
        : broker.groups.membership(groupId).leave(member);
    return attempt({}, () => {
      guard.requireGroup(groupId);
      if (version < 3) return leave({ memberId, instanceId: null });
      return {
        members: members.map((member) =>
          attempt(member, () => leave(member), { not_found: 'UNKNOWN_MEMBER_ID' }),
        ),
      };
    });
  },
);
