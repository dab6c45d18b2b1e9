/** Looks for the small slip behind a search that found nothing. */
import type { MessageFilter, NearMiss } from '@/lib/model/api/messages';
import { celNumber, formatFieldPath } from '@/lib/model/field-path';
import type { Condition } from './conditions';
import type { Expression } from './expression';
import { isRecord, type MessageFields } from './message-fields';
import { TextPattern } from './text-pattern';

const STRAY_EDGE = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;
const NUMBER = /^-?\d+(\.\d+)?$/;
const LITERAL_TOKEN = /^\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?[\d.]+)/;
const LABELS = { text: 'The text', key: 'The key', header: 'The header' };

/** Only for texts that have something else between their ends, since spaces alone may be what is wanted. */
const trim = (text: string): string => text.replace(STRAY_EDGE, '') || text;
const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** `recent` are some of the topic's newest messages. */
export async function findNearMiss(
  filter: MessageFilter,
  expression: Expression | undefined,
  recent: MessageFields[],
): Promise<NearMiss | null> {
  return (
    straySpace(filter) ??
    expression?.conditions
      .flat()
      .map((condition) => slipInCondition(filter.filter!, expression, condition, recent))
      .find(Boolean) ??
    (await otherCase(filter, recent)) ??
    null
  );
}

function straySpace(filter: MessageFilter): NearMiss | undefined {
  for (const part of ['text', 'key', 'header'] as const) {
    const given = filter[part] ?? '';
    const trimmed = trim(
      part === 'header'
        ? given.replace(/^([^=]*)=(.*)$/s, (_, name: string, value: string) => `${trim(name)}=${trim(value)}`)
        : given,
    );
    if (trimmed === given) continue;
    return {
      message: `${LABELS[part]} has a space or an invisible character at one end, as pasting often leaves.`,
      fix: { [part]: trimmed },
    };
  }
  return undefined;
}

async function otherCase(filter: MessageFilter, recent: MessageFields[]): Promise<NearMiss | undefined> {
  if (filter.text && !filter.ignoreCase) {
    const exact = await TextPattern.compile(filter);
    const loose = await TextPattern.compile({ ...filter, ignoreCase: true });
    const holds = (pattern: TextPattern, fields: MessageFields): boolean =>
      [fields.message.key, fields.message.value, ...fields.message.headers.map(({ value }) => value)].some(
        (bytes) => pattern.isInBytes(bytes),
      );
    if (recent.some((fields) => holds(loose, fields) && !holds(exact, fields)))
      return { message: 'Recent messages hold this text in another case.', fix: { ignoreCase: true } };
  }
  const key =
    filter.key &&
    inOtherCase(
      filter.key,
      recent.map((fields) => fields.root('key')),
    );
  return key
    ? { message: `A recent message has the key “${key}”, in another case.`, fix: { key } }
    : undefined;
}

function inOtherCase(wanted: string, seen: unknown[]): string | undefined {
  if (seen.includes(wanted)) return undefined;
  return seen.find(
    (each): each is string => typeof each === 'string' && each.toLowerCase() === wanted.toLowerCase(),
  );
}

function slipInCondition(
  source: string,
  { positionOf }: Expression,
  { path, literal, literalId }: Condition,
  recent: MessageFields[],
): NearMiss | undefined {
  const name = formatFieldPath(path);
  const withLiteral = (message: string, replacement: string): NearMiss => {
    const at = positionOf(literalId);
    const rest = source.slice(at).replace(LITERAL_TOKEN, (token) => /^\s*/.exec(token)![0] + replacement);
    return { message, fix: rest === source.slice(at) ? null : { filter: source.slice(0, at) + rest } };
  };
  if (typeof literal === 'string' && trim(literal) !== literal)
    return withLiteral(
      `The text for ${name} has a space or an invisible character at one end.`,
      JSON.stringify(trim(literal)),
    );

  const seen = recent
    .map((fields) => fields.at(path))
    .filter((field) => field !== undefined && field !== null);
  if (seen.length === 0) return missingField(source, path, recent);
  if (typeof literal !== 'string') {
    if (!seen.every((field) => typeof field === 'string')) return undefined;
    const message = `${name} is text in recent messages, and the filter compares it with a number.`;
    return /[<>]/.test(source) && source.includes(name)
      ? { message, fix: { filter: source.replace(name, () => `double(${name})`) } }
      : withLiteral(message, `"${literal}"`);
  }
  if (seen.every((field) => typeof field === 'number' || typeof field === 'bigint') && NUMBER.test(literal))
    return withLiteral(
      `${name} is a number in recent messages, and the filter compares it with text.`,
      celNumber(literal),
    );
  if (seen.every((field) => typeof field === 'boolean') && /^(true|false)$/.test(literal))
    return withLiteral(
      `${name} is true or false in recent messages, and the filter compares it with text.`,
      literal,
    );
  const spelling = inOtherCase(literal, seen);
  return spelling
    ? withLiteral(`Recent messages have ${name} “${spelling}”, in another case.`, JSON.stringify(spelling))
    : undefined;
}

function missingField(
  source: string,
  path: Condition['path'],
  recent: MessageFields[],
): NearMiss | undefined {
  if (path.length < 2 || recent.length === 0 || recent.some((fields) => fields.at(path) === null))
    return undefined;
  const parent = path.slice(0, -1) as Condition['path'];
  const similar = recent
    .flatMap((fields) => [fields.at(parent)].filter(isRecord).flatMap(Object.keys))
    .find((sibling) => looseName(sibling) === looseName(`${path.at(-1)}`));
  const name = formatFieldPath(path);
  if (similar === undefined) return { message: `No recent message has the field ${name}.`, fix: null };
  const meant = formatFieldPath([...parent, similar]);
  return {
    message: `No recent message has the field ${name}, but some have ${meant}.`,
    fix: source.includes(name) ? { filter: source.replace(name, () => meant) } : null,
  };
}
