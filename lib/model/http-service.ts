import { z } from 'zod';
import { tls } from './tls';

export const serviceUrl = z
  .url({ protocol: /^https?$/, error: 'Use an http or https URL.' })
  .refine((url) => !url.includes('@'), 'Give credentials as username and password.');

/** How to reach a service beside a cluster, such as its schema registry. */
export const httpService = z
  .strictObject({
    url: serviceUrl,
    username: z.string().optional(),
    password: z.string().optional(),
    token: z.string().optional(),
    tls,
  })
  .refine(({ url, tls }) => !tls || url.startsWith('https:'), {
    path: ['url'],
    error: 'With TLS settings, use an https URL.',
  });
export type HttpServiceSettings = z.infer<typeof httpService>;
