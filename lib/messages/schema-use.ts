/** Which schemas a topic's messages name. Only ids and counts leave here. */
import { uniqBy } from 'es-toolkit';
import type { LogFacet } from '@/lib/clusters/cluster';
import { peek } from '@/lib/clusters/peek';
import { asBuffer } from './bytes';
import { type Part, readPrefix, readSchemaHeader } from './decoders/schema-id';

const MOST_PARTITIONS = 16;
const SPAN = 100;

export interface SchemaUse {
  part: Part;
  id: string | null;
  messages: number;
}

/** Samples the end of each partition, or with `throughout`, its start and its middle too. */
export async function sampleSchemaUse(
  log: LogFacet,
  topic: string,
  { throughout }: { throughout: boolean },
): Promise<{ sampled: number; uses: SchemaUse[] }> {
  const filled = (await log.ranges(topic)).filter(({ startOffset, endOffset }) => endOffset > startOffset);
  const step = Math.ceil(filled.length / MOST_PARTITIONS);
  const spans = filled
    .filter((_, index) => index % step === 0)
    .flatMap(({ partition, startOffset, endOffset }) =>
      (throughout && endOffset - startOffset > SPAN ? [0, 0.25, 0.5, 0.75, 1] : [1]).map((share) => {
        const from = startOffset + Math.floor(share * Math.max(0, endOffset - startOffset - SPAN));
        return { partition, from, to: Math.min(endOffset, from + SPAN) };
      }),
    );
  const uses = new Map<string, SchemaUse>();
  const read = (await Promise.all(spans.map((span) => peek(log, topic, span)))).flat();
  const messages = uniqBy(read, ({ partition, offset }) => `${partition} ${offset}`);
  for (const message of messages) {
    for (const part of ['key', 'value'] as const) {
      const bytes = message[part];
      if (!bytes) continue;
      const id =
        (readSchemaHeader(message.headers, part) ?? readPrefix(asBuffer(bytes)))?.id.toString() ?? null;
      const use = uses.get(`${part} ${id}`) ?? { part, id, messages: 0 };
      uses.set(`${part} ${id}`, { ...use, messages: use.messages + 1 });
    }
  }
  return { sampled: messages.length, uses: [...uses.values()].sort((a, b) => b.messages - a.messages) };
}
