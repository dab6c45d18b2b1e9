import { fromBytesJson, fromHeadersJson } from '@/lib/messages/bytes';
import { schemaHeaderName } from '@/lib/messages/decoders/schema-id';
import { placeByKey } from '@/lib/messages/partitioners';
import type { NewMessage } from '@/lib/model/message';
import { offsetText } from '@/lib/monitor/collecting/group-lag';
import { invalidField } from '@/lib/support/refusal';
import { findTopicNow } from '../lookup';
import type { Operations } from '../operation';
import { choosePartitioner, readerFor } from '../readers';

export const publishOperations = {
  'message.publish': async (call) => {
    const { managed, params, body, change } = call;
    const highest = Math.max(...body.messages.map(({ partition }) => partition ?? -1));
    const topic = await findTopicNow(managed, params, highest < 0 ? undefined : highest);
    if (highest >= 0 && !topic.partition(highest)) {
      const index = body.messages.findIndex(({ partition }) => partition === highest);
      throw invalidField(`messages.${index}.partition`, `${params.topic} has no partition ${highest}.`);
    }
    const messages: NewMessage[] = body.messages.map(({ key, value, headers, ...placing }) => ({
      ...placing,
      key: fromBytesJson(key),
      value: fromBytesJson(value),
      headers: fromHeadersJson(headers),
    }));
    const reader = readerFor(call, {}, 'quick');
    for (const part of ['key', 'value'] as const) {
      const encoder = part === 'key' ? body.keyEncoder : body.encoder;
      if (encoder === undefined) continue;
      const texts = body.messages.map(({ [part]: json = null, headers }, index) => {
        if (headers?.some(({ name }) => name === schemaHeaderName(part)))
          throw invalidField(
            `messages.${index}.headers`,
            `With an encoder, leave out ${schemaHeaderName(part)}, by which consumers would misread the ${part}.`,
          );
        if (typeof json === 'object' && json)
          throw invalidField(`messages.${index}.${part}`, 'With an encoder, give JSON as a string.');
        return json;
      });
      for (const [index, bytes] of (await reader.run('encode', part, encoder, texts)).entries())
        messages[index]![part] = bytes;
    }
    const placesByKey = messages.some(({ key, partition }) => key && partition === undefined);
    const partitioning = placesByKey ? await choosePartitioner(call, body.partitioner) : null;
    const placed = placeByKey(messages, partitioning?.partitioner, topic.snapshot.partitions.length);
    const landed = await managed.cluster.topics.publish(params.topic, placed);
    change.after = { messages: messages.length, first: landed[0] };
    return {
      messages: landed.map((position) => ({
        partition: position?.partition ?? null,
        offset: offsetText(position?.offset),
      })),
      partitioning,
    };
  },

  'format.list': (call) => readerFor(call, {}, 'bulk').run('listFormats'),
} satisfies Partial<Operations>;
