import type { MemberRef } from '@/lib/broker/engine/groups/member';
import { attempt } from '../errors';
import { handler } from '../handler';
import { LeaveGroup } from '@/lib/wire/kafka/schemas/groups';

export const leaveGroup = handler(
  LeaveGroup,
  ({ groupId, memberId, members }, { broker, guard, version }) => {
    const leave = (member: MemberRef): void => broker.groups.membership(groupId).leave(member);
    return attempt({}, () => {
      guard.requireGroup(groupId);
      if (version < 3) return leave({ memberId, instanceId: null });
      return { members: members.map((member) => attempt(member, () => leave(member))) };
    });
  },
);
