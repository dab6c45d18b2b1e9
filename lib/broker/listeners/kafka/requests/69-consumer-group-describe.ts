import { ConsumerGroup } from '@/lib/broker/engine/groups/consumer-group';
import { ConsumerGroupDescribe } from '@/lib/wire/kafka/schemas/consumer-groups';
import { authorizedOperations } from '../auth/operations';
import { attempt, KafkaError } from '../errors';
import { handler } from '../handler';

export const consumerGroupDescribe = handler(ConsumerGroupDescribe, (request, { broker, guard }) => ({
  groups: [...new Set(request.groupIds)].map((groupId) =>
    attempt({ groupId }, () => {
      guard.requireGroup(groupId);
      const group = broker.groups.all.get(groupId);
      // Clients then ask with DescribeGroups.
      if (!(group instanceof ConsumerGroup))
        throw new KafkaError(
          'GROUP_ID_NOT_FOUND',
          `Group ${groupId} ${group ? 'is not a consumer group' : 'not found'}.`,
        );
      return {
        state: group.state,
        groupEpoch: group.generation,
        assignmentEpoch: group.assignmentEpoch,
        assignor: group.protocolName,
        members: [...group.members.values()].map((member) => ({
          memberId: member.id,
          instanceId: member.instanceId,
          memberEpoch: member.epoch,
          rackId: member.terms.rackId,
          clientId: member.terms.clientId,
          clientHost: `/${member.terms.clientHost}`,
          subscribedTopics: member.terms.topicNames,
          subscribedPattern: member.terms.pattern?.text,
          assignment: { topics: member.named(member.assigned) },
          targetAssignment: { topics: member.named(member.target) },
        })),
        ...(request.includeAuthorizedOperations && {
          authorizedOperations: authorizedOperations('group', (role) =>
            guard.allowsGroup(groupId, undefined, role),
          ),
        }),
      };
    }),
  ),
}));
