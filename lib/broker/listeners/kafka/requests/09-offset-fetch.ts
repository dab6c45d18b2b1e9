import type { RequestOf, ResponseOf } from '@/lib/wire/kafka/codec/api';
import { attempt, KafkaError } from '../errors';
import { handler, type Context } from '../handler';
import { distinctBy, findTopic } from '../lookups';
import { OffsetFetch } from '@/lib/wire/kafka/schemas/groups';

type Request = RequestOf<typeof OffsetFetch>;

export const offsetFetch = handler(OffsetFetch, (request, context) => {
  if (context.version < 8) return attempt({}, () => ({ topics: commitsOf(context, request, request) }));
  return {
    groups: distinctBy(request.groups, ({ groupId }) => groupId).map((group) =>
      attempt({ groupId: group.groupId }, () => ({ topics: commitsOf(context, request, group) })),
    ),
  };
});

function commitsOf(
  context: Context,
  { requireStable }: Request,
  {
    groupId,
    topics,
    memberId,
    memberEpoch = -1,
  }: Pick<Request, 'groupId' | 'topics'> & Partial<Request['groups'][number]>,
): ResponseOf<typeof OffsetFetch>['topics'] {
  const { broker, guard } = context;
  guard.requireGroup(groupId);
  const group = broker.groups.all.get(groupId);
  if (group?.type === 'consumer' && memberId && memberEpoch >= 0)
    group.checkMember({ memberId, instanceId: null, generation: memberEpoch });
  const pending = requireStable ? broker.transactions.pendingOffsetsOf(groupId) : undefined;
  const commits = broker.groups.commitsOf(groupId);
  const wanted =
    topics ??
    [...commits].flatMap(([id, partitions]) => {
      const topic = broker.topics.byId(id);
      return topic ? [{ name: topic.name, partitions: [...partitions.keys()] }] : [];
    });
  return distinctBy(wanted, ({ name }) => name).map(({ name, partitions }) => {
    const committed = (index: number) => {
      const topicId = findTopic(context, name)?.id ?? '';
      if (pending?.has(`${topicId}/${index}`)) throw new KafkaError('UNSTABLE_OFFSET_COMMIT');
      return commits.get(topicId)?.get(index);
    };
    return {
      name,
      partitions: [...new Set(partitions)].map((index) => attempt({ index }, () => committed(index))),
    };
  });
}
