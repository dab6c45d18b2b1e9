import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { Failure } from '../failure';
import { bindings, exchanges, queues } from './queues';
import { quotas } from './quotas';
import type { Resource } from './resource';
import { acls, alertRules } from './rules';
import { schemas } from './schemas';
import { channels, topics } from './topics';

/** The file's sections, each after those that it depends on. */
export const resources: Record<string, Resource> = {
  topics,
  channels,
  queues,
  exchanges,
  bindings,
  schemas,
  acls,
  quotas,
  alertRules,
};

export type Sections = Record<string, unknown[] | undefined>;

const TEXT_FIELDS = [
  'name',
  'topic',
  'route',
  'match',
  'resourceName',
  'owner',
  'description',
  'subject',
  'user',
  'clientId',
  'vhost',
  'source',
  'destination',
  'routingKey',
];

const fileSchema = z.strictObject(
  Object.fromEntries(
    Object.entries(resources).map(([key, { schema }]) => [key, z.array(schema, 'Use a list.').nullish()]),
  ),
  { error: `Use the sections ${Object.keys(resources).join(', ')}.` },
);

/** A section with nothing after it counts as left out. Only `topics: []` says that there are none. */
export async function readSections(path: string): Promise<Sections> {
  const source = path === '-' ? await text(process.stdin) : await readFile(path, 'utf8');
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replace(/\r\n?/g, '\n'), { lineCounter, merge: true });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new Failure('usage', `${path}: ${fault.message.replace(/:?\n[^]*/, '.')}`);
  // Names and settings are text as it was typed: a number would lose the digits of 9223372036854775807, or of 1.10.
  const keyOf = (pair: unknown): unknown => isPair(pair) && isScalar(pair.key) && pair.key.value;
  visit(document, {
    Pair(_, pair, parents) {
      const isText = TEXT_FIELDS.includes(keyOf(pair) as string) || keyOf(parents.at(-2)) === 'config';
      if (isText && isScalar(pair.value) && pair.value.value !== null) pair.value.value = pair.value.source;
    },
  });

  const { data, error } = fileSchema.safeParse(document.toJS() ?? {});
  if (error) {
    const problems = error.issues.map((issue) => {
      const place = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]!] : issue.path;
      const { range } = (document.getIn(place, true) ?? document.getIn(place.slice(0, -1), true) ?? {}) as {
        range?: number[];
      };
      return `${path}:${lineCounter.linePos(range?.[0] ?? 0).line}: ${place.join('.')}: ${issue.message}`;
    });
    throw new Failure('usage', problems.join('\n'));
  }
  for (const [key, resource] of Object.entries(resources)) {
    const ids = new Set<string>();
    for (const id of data[key]?.map((item) => resource.idOf(item)) ?? []) {
      if (ids.has(id)) throw new Failure('usage', `${path}: The ${resource.noun} ${id} is given twice.`);
      ids.add(id);
    }
  }
  return Object.fromEntries(Object.entries(data).map(([key, items]) => [key, items ?? undefined]));
}
