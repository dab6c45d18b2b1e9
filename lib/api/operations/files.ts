import type { TopicLimits } from '@/lib/messages/import';
import { placeByKey } from '@/lib/messages/partitioners';
import { download } from '../download';
import { findTopic } from '../lookup';
import type { Call, Operations } from '../operation';
import { choosePartitioner, readerFor } from '../readers';

/** nsqd's default, for clusters that do not tell. */
const USUAL_MAX_MESSAGE_BYTES = 1024 ** 2;

async function limitsOf({ managed, params }: Call<'message.import'>): Promise<TopicLimits> {
  const { compacted, partitions } = findTopic(managed, params).snapshot;
  const config = (await managed.cluster.topicConfig?.describe(params.topic)) ?? [];
  const limitBytes = Number(
    config.find(({ name }) => name === 'max.message.bytes')?.value ?? USUAL_MAX_MESSAGE_BYTES,
  );
  return {
    carries: managed.traits.messages,
    partitions: partitions.length,
    compacted,
    maxBytes: (headers) => limitBytes - (managed.cluster.framingBytes?.(headers) ?? 0),
  };
}

export const fileOperations = {
  'message.export': async (call) =>
    download(
      call.params.topic,
      call.query.format,
      (await import('@/lib/messages/export')).exportMessages(
        readerFor(call, call.query, 'bulk'),
        call.query,
        call.signal,
      ),
    ),

  'message.import': async (call) => {
    const { managed, params, query, change } = call;
    const limits = await limitsOf(call);
    // The preview holds payloads, which the audit trail must not.
    change.before = null;
    const { checkImport, Upload } = await import('@/lib/messages/import');
    const upload = await Upload.receive(call.body, call.services.scratchDirectory);
    call.defer(() => upload.close());
    const checked = await checkImport(upload, query, limits);
    const partitioning = await call.binding.pin(() =>
      checked.placesByKey ? choosePartitioner(call, query.partitioner) : null,
    );
    const summary = { ...checked.summary, partitioning };
    return {
      preview: summary,
      async apply() {
        const sent = { format: summary.format, messages: 0 };
        await checked.publish(async (messages) => {
          await managed.cluster.topics.publish(
            params.topic,
            placeByKey(messages, partitioning?.partitioner, limits.partitions),
          );
          sent.messages += messages.length;
          change.after = sent;
        });
        return summary;
      },
    };
  },
} satisfies Partial<Operations>;
