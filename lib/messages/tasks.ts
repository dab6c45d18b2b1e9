/** The work on payloads, which runs in workers so that no payload or filter can stall the server. */
import type { ResponseOf } from '@/lib/model/api/client';
import type { FieldSummary } from '@/lib/model/api/explorer';
import type { ExportFormat, Message, MessageFilter, NearMiss } from '@/lib/model/api/messages';
import type { FormatSettings } from '@/lib/model/formats';
import type { StoredMessage } from '@/lib/model/message';
import { type Decoders, PLAIN_DECODERS } from './decoders/decoder';
import { Formats } from './decoders/formats';
import type { Part } from './decoders/schema-id';
import { listFields } from './explorer/fields';
import { type Grouping, tallySlice } from './explorer/tally-slice';
import { renderRows } from './files/rows';
import type { Expression } from './filters/expression';
import type { FilterFailure } from './filters/failure';
import { Matcher } from './filters/matcher';
import { MessageFields } from './filters/message-fields';
import { findNearMiss } from './filters/near-miss';
import { TextPattern } from './filters/text-pattern';
import { Mask, type Masking } from './masking/mask';
import { present } from './present';
import { pack, type PackedMessages, unpack } from './scans/packed-messages';
import { filterSlice, type MatchLimits, type Slice } from './scans/slice';

/** How one topic is being read. */
export interface ReadOptions {
  formats: FormatSettings;
  topic: string;
  filter: MessageFilter;
  masking?: Masking;
}

const formatsBySettings = new Map<string, Formats>();

async function formatsFor(settings: FormatSettings): Promise<Formats> {
  const key = JSON.stringify(settings);
  if (!formatsBySettings.has(key)) formatsBySettings.set(key, await Formats.open(settings));
  return formatsBySettings.get(key)!;
}

/** A mask has done the decoding already, and leaves no schema to choose. */
async function decodersFor({ formats, topic, filter: { decoder }, masking }: ReadOptions): Promise<Decoders> {
  if (!masking) return (await formatsFor(formats)).decoders(topic, decoder);
  return (await formatsFor({})).decoders(
    topic,
    Object.hasOwn(PLAIN_DECODERS, decoder ?? '') ? decoder : undefined,
  );
}

async function maskFor({ formats, topic, masking }: ReadOptions): Promise<Mask | undefined> {
  return masking && new Mask(masking, (await formatsFor(formats)).decoders(topic, undefined));
}

async function patternFor({ filter }: ReadOptions): Promise<TextPattern | undefined> {
  return filter.text ? TextPattern.compile(filter) : undefined;
}

/** CEL takes longer to load than the rest of a worker. */
async function expressionFor({ filter: { filter } }: ReadOptions): Promise<Expression | undefined> {
  return filter ? (await import('./filters/expression')).compileExpression(filter) : undefined;
}

async function matcherFor(options: ReadOptions): Promise<Matcher> {
  const decoders = await decodersFor(options);
  const [text, expression] = [await patternFor(options), await expressionFor(options)];
  return new Matcher(options.filter, text, expression, decoders, await maskFor(options));
}

/** The messages as the reader may see them. No task unpacks them in any other way. */
async function open(options: ReadOptions, messages: PackedMessages): Promise<Iterable<StoredMessage>> {
  const mask = await maskFor(options);
  if (!mask) return unpack(messages);
  const masked: StoredMessage[] = [];
  for (const message of unpack(messages)) masked.push(await mask.apply(message));
  return masked;
}

async function fieldsOf(options: ReadOptions, messages: PackedMessages): Promise<MessageFields[]> {
  const decoders = await decodersFor(options);
  const all: MessageFields[] = [];
  for (const message of await open(options, messages)) {
    await Promise.all([decoders.key?.prepare(message), decoders.value.prepare(message)]);
    all.push(new MessageFields(message, decoders));
  }
  return all;
}

export const tasks = {
  /** Refuses a filter, decoder or schema file that makes no sense. */
  check: async (options: ReadOptions): Promise<void> => void (await matcherFor(options)),

  filterSlice: async (
    options: ReadOptions,
    slice: Slice,
    limits: MatchLimits,
  ): ReturnType<typeof filterSlice> => filterSlice(slice, limits, await matcherFor(options)),

  tallySlice: async (options: ReadOptions, slice: Slice, grouping: Grouping): ReturnType<typeof tallySlice> =>
    tallySlice(slice, grouping, await matcherFor(options)),

  /** The indexes of the messages that match. */
  async filterMessages(
    options: ReadOptions,
    messages: PackedMessages,
  ): Promise<{ indexes: number[]; failure?: FilterFailure }> {
    const matcher = await matcherFor(options);
    const indexes: number[] = [];
    for (const [index, message] of [...(await open(options, messages))].entries()) {
      await matcher.prepare(message);
      if (matcher.match(message)) indexes.push(index);
    }
    return { indexes, failure: matcher.failure };
  },

  async present(options: ReadOptions, messages: PackedMessages, maxValueBytes?: number): Promise<Message[]> {
    const pattern = await patternFor(options);
    const shown = await present(await open(options, messages), await decodersFor(options), {
      maxValueBytes,
      pattern,
    });
    return options.masking ? shown.map((message) => ({ ...message, masked: true })) : shown;
  },

  mask: async (options: ReadOptions, messages: PackedMessages): Promise<PackedMessages> =>
    pack([...(await open(options, messages))]),

  render: async (options: ReadOptions, messages: PackedMessages, format: ExportFormat): Promise<Uint8Array> =>
    renderRows(await open(options, messages), await decodersFor(options), format),

  findNearMiss: async (options: ReadOptions, recent: PackedMessages): Promise<NearMiss | null> =>
    findNearMiss(options.filter, await expressionFor(options), await fieldsOf(options, recent)),

  listFields: async (options: ReadOptions, recent: PackedMessages): Promise<FieldSummary[]> =>
    listFields(await fieldsOf(options, recent)),

  encode: async (
    { formats, topic }: ReadOptions,
    part: Part,
    encoder: string,
    texts: (string | null)[],
  ): ReturnType<Formats['encode']> => (await formatsFor(formats)).encode(topic, part, encoder, texts),

  listFormats: async ({ formats, topic }: ReadOptions): Promise<ResponseOf<'format.list'>> =>
    (await formatsFor(formats)).list(topic),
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
