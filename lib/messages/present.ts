import type { Message, Reading } from '@/lib/model/api/messages';
import { NO_POSITION, producerTime, type StoredMessage } from '@/lib/model/message';
import { toBytesJson, toHeadersJson } from './bytes';
import { type Decoded, decodeKey, type Decoders } from './decoders/decoder';
import type { TextPattern } from './filters/text-pattern';

/** A message in full, as it is exported. */
export function toEnvelope(
  message: StoredMessage,
  maxValueBytes?: number,
): Pick<Message, 'partition' | 'offset' | 'timestamp' | 'key' | 'value' | 'headers'> {
  const { partition, offset, timestampMs, key, value, headers } = message;
  return {
    partition: partition === NO_POSITION ? null : partition,
    offset: offset === NO_POSITION ? null : String(offset),
    timestamp: producerTime(timestampMs),
    key: toBytesJson(key),
    value: toBytesJson(value, maxValueBytes),
    headers: toHeadersJson(headers),
  };
}

function toReading({ format, schema, encoder, problem, toJson }: Decoded): Reading {
  return { format, schema, encoder, problem, json: toJson?.() ?? null };
}

export async function present(
  messages: Iterable<StoredMessage>,
  decoders: Decoders,
  { maxValueBytes = Infinity, pattern }: { maxValueBytes?: number; pattern?: TextPattern },
): Promise<Message[]> {
  const shown: Message[] = [];
  for (const message of messages) {
    const { value } = message;
    await decoders.key?.prepare(message);
    const decodedKey = decodeKey(decoders, message);
    await decoders.value.prepare(message);
    const { json, ...reading } = toReading(decoders.value.decode(message));
    const presented = {
      ...toEnvelope(message, maxValueBytes),
      valueBytes: value?.length ?? null,
      truncated: Math.max(value?.length ?? 0, json?.length ?? 0) > maxValueBytes,
      decoded: { ...reading, json: json?.slice(0, maxValueBytes) ?? null },
      decodedKey: decodedKey ? toReading(decodedKey) : null,
    };
    shown.push(pattern ? { ...presented, marks: pattern.marksIn(textsOf(presented)) } : presented);
  }
  return shown;
}

function textsOf({ key, value, headers, decoded, decodedKey }: Message): string[] {
  const parts = [
    decoded.json ?? value,
    decodedKey?.json ?? key,
    ...headers.flatMap(({ name, value }) => [name, value]),
  ];
  return parts.filter((part) => typeof part === 'string');
}
