import { z } from 'zod';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { address, secret, tls, tlsFields } from '../settings';

export const nsqSettings = z
  .strictObject({
    lookupds: z.array(address).default([]),
    nsqds: z.array(address).default([]),
    tls,
    /** For tailing, where nsqd asks for AUTH. */
    authSecret: secret.optional(),
    publish: z.enum(['round-robin', 'fan-out']).optional(),
  })
  .refine(({ lookupds, nsqds }) => lookupds.length + nsqds.length > 0, {
    path: ['lookupds'],
    error: 'Give lookupds or nsqds.',
  });
export type NsqSettings = z.infer<typeof nsqSettings>;

export const nsqForm: FormField[] = [
  {
    path: 'lookupds',
    label: 'Lookupds',
    type: 'list',
    example: 'lookupd-1:4161, lookupd-2:4161',
    hint: 'Their HTTP addresses.',
    guardsSecrets: true,
  },
  {
    path: 'nsqds',
    label: 'Nsqds',
    type: 'list',
    example: 'nsqd-1:4151',
    hint: 'The HTTP addresses of any that no lookupd knows.',
    guardsSecrets: true,
  },
  ...tlsFields(),
  {
    path: 'authSecret',
    label: 'Auth secret',
    type: 'text',
    hint: 'For tails, where nsqd asks clients for one.',
    secret: true,
  },
  {
    path: 'publish',
    label: 'Publish to',
    type: 'choice',
    choices: [
      ['', 'Each nsqd in turn'],
      ['fan-out', 'Every nsqd'],
    ],
  },
];
