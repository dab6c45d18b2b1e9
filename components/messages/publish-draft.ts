import type { BodyOf, ResponseOf } from '@/lib/model/api/client';
import type { Message, Partitioner, Reading } from '@/lib/model/api/messages';
import type { Traits } from '@/lib/model/api/traits';
import type { Bytes } from '@/lib/model/api/values';
import { optionalNumber } from '@/components/ui/field';
import { toBase64 } from './bytes';
import { fromTyped, toTyped, type TypedBytes } from './typed-bytes';

export type Formats = ResponseOf<'format.list'>;

export interface Draft {
  topic: string;
  encoder: string;
  keyEncoder: string;
  value: TypedBytes;
  key: TypedBytes;
  headers: (TypedBytes & { name: string })[];
  partition: string;
  partitioner: Partitioner | '';
  delaySeconds: string;
  /** The user knows that the topic's schema could not be looked up. */
  withoutSchema: boolean;
}

/** What was decoded is edited as JSON, and sent again the way that it was written. */
export function draftOf(topic: string, original: Message | undefined, formats: Formats | undefined): Draft {
  const editable = (bytes: Bytes, reading?: Reading | null, multiline = false): TypedBytes => {
    const json = toTyped(reading?.encoder ? reading.json : null, { multiline });
    return json.as === 'text' ? json : toTyped(bytes, { multiline });
  };
  return {
    topic,
    encoder: (original ? original.decoded.encoder : formats?.suggestedEncoder) ?? '',
    keyEncoder: (original ? original.decodedKey?.encoder : formats?.suggestedKeyEncoder) ?? '',
    value: editable(original ? original.value : '', original?.decoded, true),
    key: editable(original?.key ?? null, original?.decodedKey),
    headers: (original?.headers ?? []).map(({ name, value }) => ({ name, ...toTyped(value) })),
    partition: '',
    partitioner: '',
    delaySeconds: '',
    withoutSchema: false,
  };
}

/** A part that was not edited goes as its stored bytes, which no encoder could be trusted to give again. */
function partOf(
  part: 'key' | 'value',
  draft: Draft,
  opened: Draft,
  original: Message | undefined,
): { bytes: Bytes; encoder?: string } {
  const encoderOf = (form: Draft) =>
    (form[part].as === 'text' && form[part === 'key' ? 'keyEncoder' : 'encoder']) || undefined;
  const contents = (form: Draft) => {
    const bytes = fromTyped(form[part]);
    return JSON.stringify([bytes === null ? null : toBase64(bytes), encoderOf(form)]);
  };
  if (original && contents(draft) === contents(opened)) return { bytes: original[part] };
  return { bytes: fromTyped(draft[part]), encoder: encoderOf(draft) };
}

/** A resend follows its original while the topic and the key are the same, whoever chose that partition. */
export function originalPartition(
  draft: Draft,
  opened: Draft,
  original: Message | undefined,
): number | undefined {
  const isSamePlace =
    draft.topic.trim() === opened.topic && partOf('key', draft, opened, original).bytes === original?.key;
  return isSamePlace ? (original?.partition ?? undefined) : undefined;
}

export function bodyOf(
  draft: Draft,
  opened: Draft,
  original: Message | undefined,
  carries: Traits['messages'],
): BodyOf<'message.publish'> {
  const [key, value] = [partOf('key', draft, opened, original), partOf('value', draft, opened, original)];
  const message = {
    value: value.bytes,
    key: carries.key ? key.bytes : undefined,
    headers: carries.headers
      ? draft.headers.map((header) => ({ name: header.name, value: fromTyped(header) }))
      : undefined,
    partition: optionalNumber(draft.partition) ?? originalPartition(draft, opened, original),
    delayMs: optionalNumber(draft.delaySeconds, 1000),
  };
  return {
    messages: [message],
    encoder: value.encoder,
    keyEncoder: key.encoder,
    partitioner: draft.partitioner || undefined,
  };
}
