/** The work on payloads, which runs in workers so that no payload or filter can stall the server. */
import type { ResponseOf } from '@/lib/model/api/client';
import type { Message, MessageFilter } from '@/lib/model/api/messages';
import type { FormatSettings } from '@/lib/model/formats';
import type { StoredMessage } from '@/lib/model/message';
import { Formats } from './decoders/formats';
import { Matcher } from './matcher';
import { present } from './present';
import { sift, type Sifted, type SiftRequest } from './sift';

/** How one topic is being read. */
export interface Lens {
  formats: FormatSettings;
  topic: string;
  filter: MessageFilter;
}

const formatsBySettings = new Map<string, Formats>();

function formatsFor(settings: FormatSettings): Formats {
  const key = JSON.stringify(settings);
  if (!formatsBySettings.has(key)) formatsBySettings.set(key, new Formats(settings));
  return formatsBySettings.get(key)!;
}

function matcherFor({ formats, topic, filter }: Lens): Matcher {
  return new Matcher(filter, formatsFor(formats).decoders(topic, filter.decoder));
}

export const tasks = {
  /** Refuses a filter, decoder or schema file that makes no sense. */
  check: (lens: Lens): void => void matcherFor(lens),

  sift: (lens: Lens, request: SiftRequest): Promise<Sifted> => sift(request, matcherFor(lens)),

  /** The indexes of the messages that match. */
  async screen(lens: Lens, messages: StoredMessage[]): Promise<{ indexes: number[]; failure?: string }> {
    const matcher = matcherFor(lens);
    const indexes: number[] = [];
    for (const [index, message] of messages.entries()) {
      await matcher.prepare(message);
      if (matcher.matches(message)) indexes.push(index);
    }
    return { indexes, failure: matcher.failure };
  },

  present: (
    { formats, topic, filter }: Lens,
    messages: StoredMessage[],
    maxValueBytes?: number,
  ): Promise<Message[]> =>
    present(messages, formatsFor(formats).decoders(topic, filter.decoder), maxValueBytes),

  encode: (
    { formats, topic }: Lens,
    part: 'key' | 'value',
    encoder: string,
    texts: (string | null)[],
  ): ReturnType<Formats['encode']> => formatsFor(formats).encode(topic, part, encoder, texts),

  listFormats: ({ formats, topic }: Lens): Promise<ResponseOf<'format.list'>> =>
    formatsFor(formats).list(topic),
};

export type Tasks = typeof tasks;

export type RunTask = <Name extends keyof Tasks>(
  name: Name,
  ...args: Parameters<Tasks[Name]>
) => Promise<Awaited<ReturnType<Tasks[Name]>>>;

/** Runs a task on this thread. */
export const runHere = (async (name, ...args) =>
  await (tasks[name] as (...args: unknown[]) => unknown)(...args)) as RunTask;
