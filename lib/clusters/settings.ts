/** Settings that several kinds of cluster share, each with its fields of the form. */
import { createSecureContext, type ConnectionOptions } from 'node:tls';
import { once } from 'es-toolkit';
import { z } from 'zod';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { Refusal } from '@/lib/support/refusal';
import { tls, type TlsSettings } from '@/lib/model/tls';
import { usualAuthorities } from './authorities';

export const address = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:.]+\]):\d{1,5}$/i, 'Use HOST:PORT.')
  .refine((text) => Number(text.split(':').at(-1)) <= 65_535, 'A port is at most 65535.');

/** YAML reads a password of digits as a number. */
export const secret = z.union([z.string().min(1), z.int().transform(String)], 'Give it as text.');

export const pemNames = ['ca', 'cert', 'key'] as const;

export { tls, type TlsSettings };

export function tlsFields(label = 'Use TLS'): FormField[] {
  const field = { when: { path: 'tls' }, guardsSecrets: true } as const;
  return [
    { path: 'tls', label, type: 'switch', guardsSecrets: true },
    {
      ...field,
      path: 'tls.ca',
      label: 'Certificate authority',
      type: 'pem',
      hint: 'Leave it empty if a public authority signed the server’s certificate.',
    },
    {
      ...field,
      path: 'tls.serverName',
      label: 'Name in its certificate',
      type: 'text',
      hint: 'Only if that differs from the address.',
    },
    {
      path: 'tls.cert',
      label: 'Client certificate',
      type: 'pem',
      hint: 'Only for mutual TLS.',
      when: { path: 'tls' },
    },
    { path: 'tls.key', label: 'Client key', type: 'pem', secret: true, when: { path: 'tls.cert' } },
  ];
}

/** Shared, since reading the authorities takes tens of milliseconds. */
const usualContext = once(() => createSecureContext({ ca: usualAuthorities() }));

/** Certificates are always verified. */
export function tlsOptions(settings: TlsSettings): ConnectionOptions | undefined {
  if (!settings) return undefined;
  const { serverName, ...texts } = settings === true ? {} : settings;
  const named = serverName ? { servername: serverName } : {};
  if (!texts.ca && !texts.cert && !texts.key) return { ...named, secureContext: usualContext() };
  try {
    createSecureContext(texts);
  } catch {
    throw new Refusal('invalid_request', 'tls: Give a PEM certificate with its own key, not encrypted.');
  }
  return { ...texts, ca: texts.ca ?? usualAuthorities(), ...named };
}
