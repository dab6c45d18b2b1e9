/** How the configuration file says where an attached cluster is. */
import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { z } from 'zod';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';

export const address = z.string().regex(/^([\w.-]+|\[[\da-f:.]+\]):\d{1,5}$/i, 'Use HOST:PORT.');

const path = z.string().min(1);
/** `true` trusts the system's authorities. The rest are paths of PEM files. */
const tls = z
  .union(
    [
      z.boolean(),
      z.strictObject({
        ca: path.optional(),
        cert: path.optional(),
        key: path.optional(),
        serverName: z.string().optional(),
      }),
    ],
    'Use true, or ca, cert, key and serverName.',
  )
  .optional();
const secret = z.union([z.string().min(1), z.int().transform(String)]);

const sasl = z.discriminatedUnion('mechanism', [
  z.strictObject({
    mechanism: z.enum(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']),
    username: z.string().min(1),
    password: secret,
  }),
  z
    .strictObject({
      mechanism: z.literal('OAUTHBEARER'),
      token: secret.optional(),
      tokenUrl: z.url({ protocol: /^https?$/ }).optional(),
      clientId: z.string().optional(),
      clientSecret: secret.optional(),
      scope: z.string().optional(),
      extensions: z.record(z.string(), z.string()).optional(),
    })
    .refine(
      ({ token, tokenUrl, clientId, clientSecret }) => token ?? (tokenUrl && clientId && clientSecret),
      'Give token, or tokenUrl, clientId and clientSecret.',
    ),
]);

export const kafkaSettings = z.strictObject({ brokers: z.array(address).min(1), tls, sasl: sasl.optional() });
export type KafkaSettings = z.infer<typeof kafkaSettings>;

export const nsqSettings = z
  .strictObject({
    lookupds: z.array(address).default([]),
    nsqds: z.array(address).default([]),
    tls,
    /** For tailing, where nsqd asks for AUTH. */
    authSecret: secret.optional(),
    publish: z.enum(['round-robin', 'fan-out']).optional(),
  })
  .refine(({ lookupds, nsqds }) => lookupds.length + nsqds.length > 0, 'Give lookupds or nsqds.');
export type NsqSettings = z.infer<typeof nsqSettings>;

/** Certificates are always verified. */
export function tlsOptions(settings: z.infer<typeof tls>): ConnectionOptions | undefined {
  if (!settings) return undefined;
  if (settings === true) return {};
  const read = (name: 'ca' | 'cert' | 'key'): Buffer | undefined => {
    try {
      return settings[name] === undefined ? undefined : readFileSync(settings[name]);
    } catch (error) {
      throw new Refusal('invalid_config', `tls.${name}: ${messageOf(error)}`);
    }
  };
  return {
    ca: read('ca'),
    cert: read('cert'),
    key: read('key'),
    ...(settings.serverName && { servername: settings.serverName }),
  };
}
