import { attemptAsync, errorCodes, groupWording } from '../errors';
import { handler } from '../handler';
import { findTopic } from '../lookups';
import { OffsetDelete } from '@/lib/wire/kafka/schemas/groups';

export const offsetDelete = handler(OffsetDelete, ({ groupId, topics }, context) =>
  attemptAsync(
    {},
    async () => {
      const { broker, guard, audited } = context;
      guard.requireGroup(groupId);
      const asked = topics.map((each) => ({ ...each, topic: findTopic(context, each.name) }));
      const known = asked.flatMap(({ topic, partitions }) =>
        topic ? partitions.map(({ index }) => ({ topic, partition: index })) : [],
      );
      const inUse = await audited({ action: 'group.offsets.delete', group: groupId }, () =>
        broker.groups.deleteOffsets(groupId, known),
      );
      return {
        topics: asked.map(({ name, topic, partitions }) => ({
          name,
          partitions: partitions.map(({ index }) => {
            if (!topic?.partitions[index]) return { index, errorCode: errorCodes.UNKNOWN_TOPIC_OR_PARTITION };
            return {
              index,
              errorCode: inUse.has(topic) ? errorCodes.GROUP_SUBSCRIBED_TO_TOPIC : errorCodes.NONE,
            };
          }),
        })),
      };
    },
    groupWording,
  ),
);
