/** A command for each endpoint: `topic.list` is `sluice topics list`. */
import { openAsBlob } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { blob, text } from 'node:stream/consumers';
import { Command } from 'commander';
import { camelCase, groupBy, kebabCase } from 'es-toolkit';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { type EndpointName, endpoints } from '@/lib/model/api/endpoints';
import { type Fields, inputSchemas, paramNames } from '@/lib/model/api/untyped-call';
import { type CommonOptions, Connection } from './connection';
import { fieldsOf, optionsFor, parseJson } from './flags';
import { perform } from './perform';

/** Commands that are common enough to go without their noun. */
const shortcuts = { tail: 'message.tail', search: 'message.search', whoami: 'session.get' } as const;
const WITHOUT_PLURAL = /^(audit|history|placement|session|masking|sample-traffic)$|s$/;
/** A field with one of these names gets its noun before it, as in `--webhook-url`. */
const TAKEN_FLAGS = ['url', 'json', 'yes', 'wait', 'reason', 'body', 'dryRun', 'help'];

const plural = (noun: string): string =>
  WITHOUT_PLURAL.test(noun) ? noun : noun.replace(/([^aeiou])y$/, '$1ie') + 's';

/** Signing in and following a page are for browsers. */
function suitsScripts(name: EndpointName): boolean {
  const { role, changes }: Endpoint = endpoints[name];
  return role !== 'anyone' && changes !== 'signIn' && name !== 'live.watch';
}

/** Working out every flag takes time, so only the commands for which `isWanted` holds get theirs. */
export function addEndpointCommands(program: Command, isWanted: (word: string) => boolean): void {
  for (const [word, name] of Object.entries(shortcuts)) define(program.command(word), name, isWanted(word));
  const names = (Object.keys(endpoints) as EndpointName[]).filter(suitsScripts);
  const byNoun = groupBy(names, (name) => kebabCase(name.split('.')[0]!));
  const verbOf = (name: string): string => kebabCase(name.slice(name.indexOf('.') + 1));
  for (const [noun, own] of Object.entries(byNoun).sort(([a], [b]) => a.localeCompare(b))) {
    const group = program.command(plural(noun)).description(own.map(verbOf).join(', '));
    const wanted = isWanted(noun) || isWanted(plural(noun));
    for (const name of own)
      define(group.command(verbOf(name), { isDefault: verbOf(name) === 'list' }), name, wanted);
  }
}

function define(command: Command, name: EndpointName, withFlags: boolean): void {
  const endpoint: Endpoint = endpoints[name];
  command.description(endpoint.summary);
  if (!withFlags) return;
  const schemas = inputSchemas(endpoint);
  const inPath = paramNames(endpoint);
  const positional = inPath.filter((param) => param !== 'cluster');
  const namedInBody = schemas.body?.required?.includes('name') === true && !inPath.includes('name');
  for (const param of [...positional, ...(namedInBody ? ['name'] : [])]) command.argument(`<${param}>`);
  if (endpoint.upload) command.argument('<file>', 'or - for standard input');

  const sources: { part: 'query' | 'body'; field: string; key: string }[] = [];
  for (const part of ['query', 'body'] as const)
    for (const [field, schema] of fieldsOf(schemas[part])) {
      if (part === 'body' && field === 'name' && namedInBody) continue;
      const isTaken =
        TAKEN_FLAGS.includes(field) ||
        (field === 'cluster' && inPath.includes(field)) ||
        sources.some(({ key }) => key === field);
      const key = camelCase(isTaken ? `${name.split('.')[0]} ${field}` : field);
      sources.push({ part, field, key });
      if (key !== 'cluster') for (const option of optionsFor(key, schema)) command.addOption(option);
    }
  if (endpoint.body)
    command.option('--body <JSON>', 'the whole request; @FILE reads a file, and - standard input');
  if (endpoint.preview) command.option('--dry-run', 'show the preview, and change nothing');

  command.action(async () => {
    const options = command.optsWithGlobals<CommonOptions & Fields>();
    const connection = new Connection(options);
    const given = (wanted: string): Fields =>
      Object.fromEntries(
        sources
          .filter(({ part, key }) => part === wanted && options[key] !== undefined)
          .map(({ field, key }) => [field, options[key]]),
      );
    const params = Object.fromEntries(positional.map((param, index) => [param, command.args[index]!]));
    if (inPath.includes('cluster')) params.cluster = await connection.cluster();
    const last = command.args.at(-1)!;
    const body = endpoint.upload
      ? await readUpload(last)
      : endpoint.body && {
          ...(await readBody(options.body as string | undefined)),
          ...given('body'),
          ...(namedInBody && { name: last }),
        };
    await perform(connection, {
      name,
      params,
      query: given('query'),
      body,
      dryRun: options.dryRun as true | undefined,
    });
  });
}

async function readUpload(path: string): Promise<Blob> {
  if (path === '-') return (await blob(process.stdin)) as Blob;
  // Its error names the file, which that of `openAsBlob` does not.
  await stat(path);
  return openAsBlob(path);
}

async function readBody(source = '{}'): Promise<object> {
  if (source === '-') return parseJson(await text(process.stdin)) as object;
  return parseJson(source.startsWith('@') ? await readFile(source.slice(1), 'utf8') : source) as object;
}
