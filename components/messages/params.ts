import {
  parseAsBoolean,
  parseAsInteger,
  parseAsNativeArrayOf,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
  type inferParserType,
  type UseQueryStatesReturn,
} from 'nuqs';
import type { MessageFilter, MessageSelection } from '@/lib/model/api/messages';

/** Lists hold the start of each value. The panel fetches the whole of one. */
export const LIST_VALUE_BYTES = 2048;
/** Enough to find the fields that are shown as columns. */
export const COLUMN_VALUE_BYTES = 32 * 1024;

const text = parseAsString.withDefault('');
const flag = parseAsBoolean.withDefault(false);
const texts = parseAsNativeArrayOf(parseAsString).withDefault([]);

/** What a saved search keeps. Browsing and the tail share these, so that a search carries over from one to the other. */
export const searchParsers = {
  text,
  ignoreCase: flag,
  regex: flag,
  key: text,
  header: text,
  filter: text,
  decoder: text,
  partition: parseAsInteger,
  from: parseAsString.withDefault('latest'),
  until: text,
  assumeOrdered: flag,
  view: parseAsStringLiteral(['list', 'groups', 'profile', 'follow', 'lookUp']).withDefault('list'),
  column: texts,
  by: text,
  of: text,
  /** The further topics in which an id is followed, as `cluster/topic`. */
  also: texts,
};

const parsers = {
  ...searchParsers,
  cursor: text,
  /** Where a link to a message starts the list, as `partition-offset`. It is no part of any search. */
  at: text,
  /** The open message, as `partition-offset`. */
  message: text,
  /** Why masked fields are being looked at. */
  unmask: text,
};

export type MessageParams = inferParserType<typeof parsers>;

export const noFilter = { text: '', key: '', header: '', filter: '' };
/** Every change to the search starts the list afresh. */
export const fromTheStart = { cursor: '', at: '' };

export function useMessageParams(): UseQueryStatesReturn<typeof parsers> {
  return useQueryStates(parsers);
}

export function parsePosition(position: string): { partition: number; offset: string } | undefined {
  const [, partition, offset] = /^(\d+)-(\d+)$/.exec(position) ?? [];
  return offset ? { partition: Number(partition), offset } : undefined;
}

export function isFiltered({ text, key, header, filter }: MessageFilter): boolean {
  return Boolean(text || key || header || filter);
}

export function isWholeTopic({ from, until, partition, cursor, at }: MessageParams): boolean {
  return (from === 'latest' || from === 'earliest') && !until && !cursor && !at && partition === null;
}

export function filterOf(params: MessageParams): MessageFilter & { partition?: number } {
  return {
    text: params.text || undefined,
    ignoreCase: (params.text && params.ignoreCase) || undefined,
    regex: (params.text && params.regex) || undefined,
    key: params.key || undefined,
    header: params.header || undefined,
    filter: params.filter || undefined,
    decoder: params.decoder || undefined,
    unmask: params.unmask || undefined,
    partition: params.partition ?? undefined,
  };
}

/** The messages that the list pages through, oldest first, as exports, replays and counts read them. */
export function selectionOf(params: MessageParams): MessageSelection {
  if (params.from === 'latest') return { ...filterOf(params), from: params.until || 'earliest' };
  const assumeOrdered = (params.until && params.assumeOrdered) || undefined;
  return { ...filterOf(params), from: params.from, until: params.until || undefined, assumeOrdered };
}
