import { uuid } from '@/lib/wire/kafka/codec/fields';
import { attemptAsync } from '../errors';
import { handler } from '../handler';
import { answerEachOnce, topicNamed, topicWithId } from '../lookups';
import { DeleteTopics } from '@/lib/wire/kafka/schemas/topics';

export const deleteTopics = handler(DeleteTopics, async (request, context) => {
  const { broker, audited } = context;
  const wanted = [...request.topics, ...request.names.map((name) => ({ name, id: uuid.fallback }))];
  const remove = async ({ name, id }: (typeof wanted)[number]): Promise<{ name: string; id: string }> => {
    const target = name ?? topicWithId(context, id).name;
    return audited({ action: 'topic.delete', topic: target }, async () => {
      const topic = topicNamed(context, target);
      await broker.topics.delete(target);
      return { name: target, id: topic.id };
    });
  };
  return {
    topics: await answerEachOnce(
      wanted,
      ({ name, id }) => name ?? id,
      (each, refuseRepeat) =>
        attemptAsync({ ...each }, () => {
          refuseRepeat();
          return remove(each);
        }),
    ),
  };
});
