import type { PartitionCommits } from '@/lib/broker/engine/groups/commits';
import type { RequestOf, ResponseOf } from '@/lib/wire/kafka/codec/api';
import { attempt } from '../errors';
import { handler, type Context } from '../handler';
import { distinctBy, findTopic } from '../lookups';
import { OffsetFetch } from '@/lib/wire/kafka/schemas/groups';

export const offsetFetch = handler(OffsetFetch, (request, context) => {
  if (context.version < 8) return attempt({}, () => ({ topics: commitsOf(context, request) }));
  return {
    groups: distinctBy(request.groups, ({ groupId }) => groupId).map((group) =>
      attempt({ groupId: group.groupId }, () => ({ topics: commitsOf(context, group) })),
    ),
  };
});

function commitsOf(
  context: Context,
  { groupId, topics }: RequestOf<typeof OffsetFetch>['groups'][number],
): ResponseOf<typeof OffsetFetch>['topics'] {
  const { broker, guard } = context;
  guard.requireGroup(groupId);
  const commits = broker.groups.commitsOf(groupId);
  const wanted =
    topics ??
    [...commits].flatMap(([id, partitions]) => {
      const topic = broker.topics.byId(id);
      return topic ? [{ name: topic.name, partitions: [...partitions.keys()] }] : [];
    });
  return distinctBy(wanted, ({ name }) => name).map(({ name, partitions }) => {
    const committed = (): PartitionCommits | undefined => commits.get(findTopic(context, name)?.id ?? '');
    return {
      name,
      partitions: [...new Set(partitions)].map((index) => attempt({ index }, () => committed()?.get(index))),
    };
  });
}
