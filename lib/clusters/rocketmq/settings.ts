import { z } from 'zod';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { address, secret, tls, tlsFields } from '../settings';

export const rocketSettings = z
  .strictObject({
    nameServers: z.array(address, 'Give the address of at least one name server.').min(1),
    tls,
    accessKey: z.string().min(1).optional(),
    secretKey: secret.optional(),
  })
  .refine(({ accessKey, secretKey }) => !accessKey === !secretKey, {
    path: ['secretKey'],
    error: 'Give accessKey and secretKey together.',
  });
export type RocketSettings = z.infer<typeof rocketSettings>;

export const rocketForm: FormField[] = [
  {
    path: 'nameServers',
    label: 'Name servers',
    type: 'list',
    example: 'namesrv-1:9876, namesrv-2:9876',
    guardsSecrets: true,
  },
  ...tlsFields(),
  {
    path: 'accessKey',
    label: 'Access key',
    type: 'text',
    hint: 'The user’s name, where brokers demand signed requests.',
  },
  { path: 'secretKey', label: 'Secret key', type: 'text', secret: true, when: { path: 'accessKey' } },
];
