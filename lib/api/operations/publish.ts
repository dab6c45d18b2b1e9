import { fromBytesJson, fromHeadersJson } from '@/lib/messages/bytes';
import { schemaHeaderName } from '@/lib/messages/decoders/schema-id';
import type { NewMessage } from '@/lib/model/message';
import { offsetText } from '@/lib/monitor/collecting/group-lag';
import { invalidField } from '@/lib/support/refusal';
import { findTopicNow } from '../lookup';
import type { Operations } from '../operation';
import { readerOf } from '../readers';

export const publishOperations = {
  'message.publish': async ({ managed, params, body, services, change }) => {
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
    const { lens, run } = readerOf(managed, params.topic, {}, services.workers.quick);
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
      for (const [index, bytes] of (await run('encode', lens, part, encoder, texts)).entries())
        messages[index]![part] = bytes;
    }
    const landed = await managed.cluster.topics.publish(params.topic, messages);
    change.after = { messages: messages.length, first: landed[0] };
    return {
      messages: landed.map((position) => ({
        partition: position?.partition ?? null,
        offset: offsetText(position?.offset),
      })),
    };
  },

  'format.list': ({ managed, params, services }) => {
    const { lens, run } = readerOf(managed, params.topic, {}, services.workers.bulk);
    return run('listFormats', lens);
  },
} satisfies Partial<Operations>;
