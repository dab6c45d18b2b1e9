import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { pemNames, type TlsSettings } from '@/lib/clusters/settings';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { flags, type Settings, settingsSchema } from './settings';

export const flagName = (key: string): string => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
const variableName = (key: string): string => `SLUICE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

export const mistake = (message: string): Refusal => new Refusal('invalid_config', message);

type Environment = Record<string, string | undefined>;

function readVariables(env: Environment): Record<string, string> {
  const keys = new Map(Object.keys(flags).map((key) => [`sluice${key.toLowerCase()}`, key]));
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const key = keys.get(name.toLowerCase().replace(/[_-]/g, ''));
    // Kubernetes sets SLUICE_PORT to such an address, wherever there is a service named sluice.
    if (!key || !value || value.startsWith('tcp://')) continue;
    // Otherwise SLUICE_READONLY would leave the console open to changes.
    if (name !== variableName(key)) throw mistake(`${name}: Spell it ${variableName(key)}.`);
    variables[key] = value;
  }
  return variables;
}

/** A flag beats a variable, which beats the file. A mistake is named as the user wrote it. */
export function readSettings({ config, ...given }: Record<string, unknown>, env: Environment): Settings {
  const file = (config as string | undefined) ?? (env.SLUICE_CONFIG || undefined);
  const variables = readVariables(env);
  const written = file ? readFile(file, env) : {};
  const { data, error } = settingsSchema.safeParse({ ...written, ...variables, ...given });
  if (error) {
    const problems = error.issues.map((issue) => {
      const key = String(issue.path[0]);
      if (issue.code === 'unrecognized_keys')
        return `${file}: ${[...issue.path, issue.keys.join(', ')].join('.')}: There is no such setting.`;
      return `${key in given ? flagName(key) : key in variables ? variableName(key) : `${file}: ${issue.path.join('.')}`}: ${issue.message}`;
    });
    throw mistake(problems.join('\n'));
  }
  // Paths in the file are relative to the file.
  const locate = (key: string, path: string): string =>
    resolve(file && !(key in given || key in variables) && key in written ? dirname(file) : '', path);
  data.dataDir = locate('dataDir', data.dataDir);
  data.tlsCert &&= locate('tlsCert', data.tlsCert);
  data.tlsKey &&= locate('tlsKey', data.tlsKey);
  data.consoleTlsCert &&= locate('consoleTlsCert', data.consoleTlsCert);
  data.consoleTlsKey &&= locate('consoleTlsKey', data.consoleTlsKey);
  if (data.publicUrl) {
    // Either may give the path.
    const { origin } = new URL(data.publicUrl);
    const path = data.publicUrl.slice(origin.length) || data.basePath;
    if (path !== (data.basePath || path) || !flags.basePath.schema.safeParse(path).success)
      throw mistake('--public-url: Use a path such as /ops/sluice, the same as that of --base-path.');
    Object.assign(data, { basePath: path, publicUrl: origin + path });
  }
  data.nodeDir = data.nodeDir.map((entry) =>
    entry.replace(/=(.*)/, (_, path: string) => `=${locate('nodeDir', path)}`),
  );
  for (const { protobuf } of [data.local, ...data.clusters]) {
    if (protobuf) protobuf.files = protobuf.files.map((path) => resolve(dirname(file ?? ''), path));
  }
  for (const entry of [data.local, ...data.clusters, data.ldap]) readPemFiles(entry, dirname(file ?? ''));
  return data;
}

/** Replaces the paths in each `tls` of a cluster's entry with the text of those files. */
function readPemFiles(settings: unknown, directory: string): void {
  if (typeof settings !== 'object' || settings === null) return;
  const { tls } = settings as { tls?: TlsSettings };
  if (typeof tls === 'object')
    for (const name of pemNames) tls[name] &&= readText(`tls.${name}`, resolve(directory, tls[name]));
  else for (const part of Object.values(settings)) readPemFiles(part, directory);
}

export function readText(flag: string, path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw mistake(`${flag}: ${messageOf(error)}`);
  }
}

/** `${NAME}` in a value is that variable, which keeps secrets out of the file. */
function readFile(path: string, env: Environment): Record<string, unknown> {
  const substitute = (_: unknown, value: unknown): unknown =>
    typeof value !== 'string'
      ? value
      : value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
          if (env[name] === undefined) throw mistake(`${path}: The variable ${name} is not set.`);
          return env[name];
        });
  // To the parser, a comment does not end at a carriage return.
  const document = parseDocument(readText('--config', path).replace(/\r\n?/g, '\n'));
  // A warning is a misreading too: a password that starts with `!` is taken for a tag.
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    // The rest of the parser's message quotes the file, secrets and all, as does that about a tag.
    const what =
      fault.code === 'TAG_RESOLVE_FAILED'
        ? `Put text that starts with ! in quotes, at line ${fault.linePos?.[0].line}.`
        : fault.message.replace(/:?\n[^]*/, '.');
    throw mistake(`${path}: ${what}`);
  }
  const content: unknown = document.toJS({ reviver: substitute }) ?? {};
  if (typeof content !== 'object' || Array.isArray(content))
    throw mistake(`${path}: Use lines of the form "key: value".`);
  // A key with nothing after it counts as left out, and one may be spelt like its flag.
  const entries = Object.entries(content as object)
    .filter(([, value]) => value !== null)
    .map(([key, value]): [string, unknown] => [
      key.replace(/[-_](\w)/g, (_, letter: string) => letter.toUpperCase()),
      value,
    ]);
  const repeated = entries.find(([key], index) => entries.findIndex(([other]) => other === key) < index);
  if (repeated) throw mistake(`${path}: ${repeated[0]}: It is given twice, in two spellings.`);
  return Object.fromEntries(entries);
}
