import { z } from 'zod';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { address, secret, tls, tlsFields } from '../settings';

const passwordMechanisms = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;

const sasl = z.discriminatedUnion('mechanism', [
  z.strictObject({
    mechanism: z.enum(passwordMechanisms),
    username: z.string('Give the user’s name.').min(1),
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
  z.strictObject({
    mechanism: z.literal('AWS_MSK_IAM'),
    region: z
      .string('Give the cluster’s region.')
      .regex(/^[a-z]{2,}(-[a-z]+)+-\d+$/, 'Use a region such as eu-west-1.'),
  }),
]);

export const kafkaSettings = z
  .strictObject({
    brokers: z.array(address, 'Give the address of at least one broker.').min(1),
    tls,
    sasl: sasl.optional(),
  })
  .refine(({ tls, sasl }) => sasl?.mechanism !== 'AWS_MSK_IAM' || tls, {
    path: ['tls'],
    error: 'AWS_MSK_IAM needs TLS.',
  });
export type KafkaSettings = z.infer<typeof kafkaSettings>;

const withPassword = { path: 'sasl.mechanism', is: [...passwordMechanisms] };
const withOauth = { path: 'sasl.mechanism', is: ['OAUTHBEARER'] };
const withProvider = { path: 'sasl.tokenUrl' };

export const kafkaForm: FormField[] = [
  {
    path: 'brokers',
    label: 'Brokers',
    type: 'list',
    example: 'kafka-1:9092, kafka-2:9092',
    hint: 'One is enough: Sluice finds the rest.',
    guardsSecrets: true,
  },
  ...tlsFields(),
  {
    path: 'sasl.mechanism',
    label: 'Login',
    type: 'choice',
    choices: [
      ['', 'None'],
      ...[...passwordMechanisms, 'OAUTHBEARER', 'AWS_MSK_IAM'].map((name): [string, string] => [name, name]),
    ],
    guardsSecrets: true,
  },
  { path: 'sasl.username', label: 'User name', type: 'text', when: withPassword },
  { path: 'sasl.password', label: 'Password', type: 'text', secret: true, when: withPassword },
  {
    path: 'sasl.region',
    label: 'AWS region',
    type: 'text',
    example: 'eu-west-1',
    hint: 'Sluice signs with the AWS credentials of the machine that it runs on.',
    when: { path: 'sasl.mechanism', is: ['AWS_MSK_IAM'] },
  },
  { path: 'sasl.tokenUrl', label: 'Token URL', type: 'text', guardsSecrets: true, when: withOauth },
  { path: 'sasl.clientId', label: 'Client id', type: 'text', when: withProvider },
  { path: 'sasl.clientSecret', label: 'Client secret', type: 'text', secret: true, when: withProvider },
  { path: 'sasl.scope', label: 'Scope', type: 'text', when: withProvider },
  {
    path: 'sasl.token',
    label: 'Fixed token',
    type: 'text',
    hint: 'In place of a token URL.',
    secret: true,
    when: withOauth,
  },
  {
    path: 'sasl.extensions',
    label: 'Extensions',
    type: 'pairs',
    example: 'logicalCluster=lkc-1, identityPoolId=pool-1',
    when: withOauth,
  },
];
