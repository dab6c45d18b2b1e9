/** Turns messages into the rows of an export. This runs in a worker. */
import type { ExportFormat } from '@/lib/model/api/messages';
import { producerTime, type StoredMessage } from '@/lib/model/message';
import { toBytesJson, toHeadersJson } from '../bytes';
import { csvLine } from '../csv';
import type { Decoders } from '../decoders/decoder';
import { MessageFields } from '../filters/message-fields';
import { toEnvelope } from '../present';
import { xlsxRow } from './xlsx';

export async function renderRows(
  messages: Iterable<StoredMessage>,
  decoders: Decoders,
  format: ExportFormat,
): Promise<Uint8Array> {
  let text = '';
  for (const message of messages) {
    if (format === 'jsonl') {
      text += `${JSON.stringify(toEnvelope(message))}\n`;
      continue;
    }
    await decoders.key?.prepare(message);
    await decoders.value.prepare(message);
    const { partition, offset, timestampMs } = message;
    const contents = decodedCells(new MessageFields(message, decoders));
    const time = producerTime(timestampMs);
    text +=
      format === 'csv'
        ? csvLine([partition, offset, time, ...contents])
        : xlsxRow([partition, offset, new Date(time), ...contents]);
  }
  return new TextEncoder().encode(text);
}

/** For people, so the key and the value are decoded. It refuses while a registry withholds their schemas. */
function decodedCells(fields: MessageFields): (string | null)[] {
  const { key, value, headers } = fields.message;
  const asStored = (bytes: Uint8Array | null): string | null => {
    const spelt = toBytesJson(bytes);
    return typeof spelt === 'object' && spelt ? `base64:${spelt.base64}` : spelt;
  };
  return [
    fields.decodedKey()?.toJson?.() ?? asStored(key),
    fields.decodedValue().toJson?.() ?? asStored(value),
    headers.length > 0 ? JSON.stringify(toHeadersJson(headers)) : null,
  ];
}
