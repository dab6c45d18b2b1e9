import { toBytesJson, toHeadersJson } from '@/lib/messages/bytes';
import { faultAt } from '@/lib/messages/files/entries';
import { EXPORT_TOO_LARGE, exportMessages } from '@/lib/messages/files/export';
import { detectFormat, HEAD_BYTES, readImport } from '@/lib/messages/files/import';
import { Upload } from '@/lib/messages/files/upload';
import { isFiltered } from '@/lib/messages/matcher';
import { Scan } from '@/lib/messages/scan';
import { selectAll } from '@/lib/messages/selection';
import { sizeOf } from '@/lib/model/message';
import { type ImportFormat, type ImportSummary, MAX_EXPORT_BYTES } from '@/lib/model/api/messages';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { amount, counted, messageOf } from '@/lib/support/words';
import { download } from '../download';
import { findTopic } from '../lookup';
import type { Call, Operations } from '../operation';
import { logReaderOf } from '../readers';

const SAMPLE_MESSAGES = 5;
const SAMPLE_BYTES = 1024;
/** nsqd's default, for clusters that do not tell. */
const USUAL_MAX_MESSAGE_BYTES = 1024 ** 2;
/** Kafka counts a record's framing against the limit. This is the most that it and each header's can add. */
const RECORD_OVERHEAD = 100;
const HEADER_OVERHEAD = 8;

/** Goes through the whole file, and refuses whatever the topic would refuse halfway. */
async function checkImport(
  { managed, params, query }: Call<'message.import'>,
  upload: Upload,
): Promise<ImportSummary> {
  const topic = findTopic(managed, params);
  const config = (await managed.cluster.topicConfig?.describe(params.topic)) ?? [];
  const maxBytes = Number(
    config.find(({ name }) => name === 'max.message.bytes')?.value ?? USUAL_MAX_MESSAGE_BYTES,
  );
  const { compacted, partitions } = topic.snapshot;
  const format = query.format ?? detectFormat(await upload.read(0, HEAD_BYTES));
  const summary: ImportSummary = { format, messages: 0, sizeBytes: 0, sample: [] };
  for await (const messages of readImport(upload.chunks(), format)) {
    for (const message of messages) {
      const { line, key, value, headers, partition } = message;
      const sizeBytes = sizeOf(message);
      const framingBytes =
        managed.cluster.kind === 'kafka' ? RECORD_OVERHEAD + headers.length * HEADER_OVERHEAD : 0;
      if (sizeBytes + framingBytes > maxBytes) {
        throw faultAt(
          line,
          `This message has ${amount(sizeBytes)} bytes, and the topic takes ${amount(maxBytes - framingBytes)}.`,
        );
      }
      if (compacted && !key) throw faultAt(line, 'The topic is compacted, so each message needs a key.');
      if (partitions.length === 0 && (key || headers.length > 0 || !value?.length))
        throw faultAt(line, 'This cluster takes no keys, headers or empty values.');
      if (query.keepPartitions && partition !== undefined && !topic.partition(partition))
        throw faultAt(line, `The topic has no partition ${partition}.`);
      summary.sizeBytes += sizeBytes;
      if (summary.messages++ < SAMPLE_MESSAGES) {
        summary.sample.push({
          line,
          key: toBytesJson(key, SAMPLE_BYTES),
          value: toBytesJson(value, SAMPLE_BYTES),
          headers: toHeadersJson(headers),
        });
      }
    }
  }
  if (summary.messages === 0) throw new Refusal('invalid_request', 'The file holds no messages.');
  return summary;
}

/** Runs to its end even if the caller goes away, since half an import is worse than either. */
async function publishImport(
  { managed, params, query, change }: Call<'message.import'>,
  upload: Upload,
  format: ImportFormat,
): Promise<void> {
  let published = 0;
  for await (const messages of readImport(upload.chunks(), format)) {
    if (!messages[0]) continue;
    const placed = messages.map(({ key, value, headers, partition, timestampMs }) => ({
      key,
      value,
      headers,
      partition: query.keepPartitions ? partition : undefined,
      timestampMs: query.keepTimestamps ? timestampMs : undefined,
    }));
    try {
      await managed.cluster.topics.publish(params.topic, placed);
    } catch (error) {
      if (published === 0 && isRefusal(error)) throw error;
      throw new Refusal(
        'partial_failure',
        `The ${counted(published, 'message')} before line ${messages[0].line} went out, and some up to line ${messages.at(-1)!.line} may have. Then: ${messageOf(error)}`,
      );
    }
    published += messages.length;
    change.after = { format, messages: published };
  }
}

export const fileOperations = {
  'message.export': async ({ managed, params, query, services, signal }) => {
    const reader = logReaderOf(managed, params.topic, query, services.workers.bulk);
    const topic = findTopic(managed, params);
    const scan = new Scan(reader, await selectAll(reader, topic, query));
    const bytesEach = (topic.snapshot.sizeBytes ?? 0) / (topic.messages || Infinity);
    if (
      !isFiltered(query) &&
      Math.min(scan.progress.total, query.limit ?? Infinity) * bytesEach > MAX_EXPORT_BYTES
    ) {
      throw new Refusal('too_large', EXPORT_TOO_LARGE);
    }
    return download(
      params.topic,
      query.format,
      exportMessages(reader, scan, query.format, { signal, messages: query.limit }),
    );
  },

  'message.import': async (call) => {
    findTopic(call.managed, call.params);
    // The preview holds payloads, which the audit trail must not.
    call.change.before = null;
    const upload = await Upload.receive(call.body, call.services.scratchDirectory);
    call.defer(() => upload.close());
    const summary = await checkImport(call, upload);
    return { preview: summary, apply: () => publishImport(call, upload, summary.format).then(() => summary) };
  },
} satisfies Partial<Operations>;
