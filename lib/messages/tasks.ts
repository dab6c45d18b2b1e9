/** The work on payloads, which runs in workers so that no payload or filter can stall the server. */
import type { ResponseOf } from '@/lib/model/api/client';
import type { FieldSummary } from '@/lib/model/api/explorer';
import type { ExportFormat, Message, MessageFilter, NearMiss } from '@/lib/model/api/messages';
import type { FormatSettings } from '@/lib/model/formats';
import type { Decoders } from './decoders/decoder';
import { Formats } from './decoders/formats';
import type { Part } from './decoders/schema-id';
import { listFields } from './explorer/fields';
import { type Grouping, tallySlice } from './explorer/tally-slice';
import { renderRows } from './files/rows';
import type { FilterFailure } from './filters/failure';
import { Matcher } from './filters/matcher';
import { MessageFields } from './filters/message-fields';
import { findNearMiss } from './filters/near-miss';
import { TextPattern } from './filters/text-pattern';
import { present } from './present';
import { type PackedMessages, unpack } from './scans/packed-messages';
import { filterSlice, type MatchLimits, type Slice } from './scans/slice';

/** How one topic is being read. */
export interface ReadOptions {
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

function decodersFor({ formats, topic, filter }: ReadOptions): Decoders {
  return formatsFor(formats).decoders(topic, filter.decoder);
}

function matcherFor(options: ReadOptions): Matcher {
  return new Matcher(options.filter, decodersFor(options));
}

async function fieldsOf(options: ReadOptions, messages: PackedMessages): Promise<MessageFields[]> {
  const decoders = decodersFor(options);
  const all: MessageFields[] = [];
  for (const message of unpack(messages)) {
    await Promise.all([decoders.key?.prepare(message), decoders.value.prepare(message)]);
    all.push(new MessageFields(message, decoders));
  }
  return all;
}

export const tasks = {
  /** Refuses a filter, decoder or schema file that makes no sense. */
  check: (options: ReadOptions): void => void matcherFor(options),

  filterSlice: (options: ReadOptions, slice: Slice, limits: MatchLimits): ReturnType<typeof filterSlice> =>
    filterSlice(slice, limits, matcherFor(options)),

  tallySlice: (options: ReadOptions, slice: Slice, grouping: Grouping): ReturnType<typeof tallySlice> =>
    tallySlice(slice, grouping, matcherFor(options)),

  /** The indexes of the messages that match. */
  async filterMessages(
    options: ReadOptions,
    messages: PackedMessages,
  ): Promise<{ indexes: number[]; failure?: FilterFailure }> {
    const matcher = matcherFor(options);
    const indexes: number[] = [];
    for (const [index, message] of [...unpack(messages)].entries()) {
      await matcher.prepare(message);
      if (matcher.match(message)) indexes.push(index);
    }
    return { indexes, failure: matcher.failure };
  },

  present(options: ReadOptions, messages: PackedMessages, maxValueBytes?: number): Promise<Message[]> {
    const pattern = options.filter.text ? new TextPattern(options.filter) : undefined;
    return present(unpack(messages), decodersFor(options), { maxValueBytes, pattern });
  },

  render: (options: ReadOptions, messages: PackedMessages, format: ExportFormat): Promise<Uint8Array> =>
    renderRows(unpack(messages), decodersFor(options), format),

  findNearMiss: async (options: ReadOptions, recent: PackedMessages): Promise<NearMiss | null> =>
    findNearMiss(options.filter, await fieldsOf(options, recent)),

  listFields: async (options: ReadOptions, recent: PackedMessages): Promise<FieldSummary[]> =>
    listFields(await fieldsOf(options, recent)),

  encode: (
    { formats, topic }: ReadOptions,
    part: Part,
    encoder: string,
    texts: (string | null)[],
  ): ReturnType<Formats['encode']> => formatsFor(formats).encode(topic, part, encoder, texts),

  listFormats: ({ formats, topic }: ReadOptions): Promise<ResponseOf<'format.list'>> =>
    formatsFor(formats).list(topic),
};

export type Tasks = typeof tasks;
export type TaskArguments<Name extends keyof Tasks> =
  Parameters<Tasks[Name]> extends [unknown, ...infer Rest] ? Rest : never;
export type TaskResult<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

export type RunTask = <Name extends keyof Tasks>(
  name: Name,
  options: ReadOptions,
  ...args: TaskArguments<Name>
) => Promise<TaskResult<Name>>;

/** Runs a task on this thread. */
export const runHere = (async (name, ...args) =>
  await (tasks[name] as (...args: unknown[]) => unknown)(...args)) as RunTask;
