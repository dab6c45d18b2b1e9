import { z } from 'zod';

const pem = z.string().min(1).optional();

/** `true` trusts the usual authorities. The rest is PEM text: the configuration's paths are read at the start. */
export const tls = z
  .union(
    [z.boolean(), z.strictObject({ ca: pem, cert: pem, key: pem, serverName: z.string().optional() })],
    'Use true, or ca, cert, key and serverName.',
  )
  .optional();
export type TlsSettings = z.infer<typeof tls>;
