/** Reads a failed task's stack trace. */
import type { Culprit } from '@/lib/model/connect';
import type { LogFacet } from '../cluster';
import { peek } from '../peek';

/** The default of `max.poll.records`: the bad message lies within one batch of the commit. */
const BATCH_MESSAGES = 500;
const MOST_PARTITIONS = 64;

/** The exceptions of a trace, root first, each without its package and its frames. */
export function causesOf(trace: string): string[] {
  const lines = trace.split('\n').filter((line, index) => index === 0 || line.startsWith('Caused by: '));
  return lines
    .map((line) =>
      line
        .replace(/^Caused by: /, '')
        .replace(/\b(?:[a-z]\w*\.)+(?=[A-Z]\w*(?::|$))/g, '')
        .trim(),
    )
    .reverse();
}

/** Parsers and databases quote what they refuse, and a cause is shown to people who may not read messages. */
export function rootCause(trace: string): string {
  return causesOf(trace)[0]!
    .slice(0, 1000)
    .replace(/: was expecting.*/, '')
    .replace(/(?<!\w)'.*'|"(?!schema"|payload")(?<!"schema"|"payload").*"|\(.*\)|\{.*\}/g, '…')
    .slice(0, 300);
}

function parsed(bytes: Uint8Array): { json: unknown } | null {
  try {
    return { json: bytes.length === 0 ? null : JSON.parse(Buffer.from(bytes).toString()) };
  } catch {
    return null;
  }
}

function isEnvelope(bytes: Uint8Array): boolean {
  return (
    Object.keys(parsed(bytes)?.json ?? {})
      .sort()
      .join() === 'payload,schema'
  );
}

/** What each failure says that a converter wanted. */
const demands: [sign: RegExp, isMet: (bytes: Uint8Array) => boolean][] = [
  [/requires "schema" and "payload"/, isEnvelope],
  [
    /Json(Parse|EOF)Exception[^]*JsonDeserializer|JsonDeserializer[^]*Json(Parse|EOF)Exception/,
    (bytes) => parsed(bytes) !== null,
  ],
  [/Unknown magic byte/, (bytes) => bytes[0] === 0],
];

export interface Unread {
  topic: string;
  partition: number;
  from: number;
  to: number;
}

/** Connect does not say which message it failed on, so the unread ones are put to the converter's test. */
export async function findCulprit(log: LogFacet, trace: string, unread: Unread[]): Promise<Culprit | null> {
  const isMet = demands.find(([sign]) => sign.test(trace))?.[1];
  if (!isMet) return null;
  const batches = await Promise.all(
    unread.slice(0, MOST_PARTITIONS).map(async ({ topic, partition, from, to }) => ({
      topic,
      messages: await peek(log, topic, { partition, from, to: Math.min(to, from + BATCH_MESSAGES) }),
    })),
  );
  // Keys often have a converter of their own, so they are suspected last.
  for (const part of ['value', 'key'] as const) {
    const [nearest] = batches
      .map((batch) => ({
        ...batch,
        index: batch.messages.findIndex(({ [part]: bytes }) => bytes && !isMet(bytes)),
      }))
      .filter(({ index }) => index >= 0)
      .sort((a, b) => a.index - b.index);
    if (!nearest) continue;
    const { topic, messages, index } = nearest;
    const { partition, offset } = messages[index]!;
    return { topic, partition, offset, previousOffset: messages[index - 1]?.offset ?? null };
  }
  return null;
}
