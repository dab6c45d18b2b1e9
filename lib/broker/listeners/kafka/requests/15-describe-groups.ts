import { authorizedOperations } from '../auth/operations';
import { attempt } from '../errors';
import { handler } from '../handler';
import { DescribeGroups } from '@/lib/wire/kafka/schemas/groups';
import { ClassicGroup } from '@/lib/broker/engine/groups/classic-group';

export const describeGroups = handler(
  DescribeGroups,
  ({ groupIds, includeAuthorizedOperations }, { broker, guard }) => ({
    groups: [...new Set(groupIds)].map((groupId) =>
      attempt({ groupId }, () => {
        guard.requireGroup(groupId);
        const group = broker.groups.all.get(groupId);
        const allowed = includeAuthorizedOperations && {
          authorizedOperations: authorizedOperations('group', (role) =>
            guard.allowsGroup(groupId, undefined, role),
          ),
        };
        if (!(group instanceof ClassicGroup)) return { ...allowed, state: 'Dead' };
        // During a rebalance the protocol and the assignments are yet to be decided.
        const stable = group.state === 'Stable';
        return {
          ...allowed,
          state: group.state,
          protocolType: group.protocolType,
          protocolName: (stable && group.protocolName) || '',
          members: [...group.members.values()].map((member) => ({
            memberId: member.id,
            instanceId: member.instanceId,
            clientId: member.terms.clientId,
            clientHost: `/${member.terms.clientHost}`,
            ...(stable && {
              metadata: member.metadataFor(group.protocolName),
              assignment: member.assignment,
            }),
          })),
        };
      }),
    ),
  }),
);
