import { unescape } from 'node:querystring';
import { z } from 'zod';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { secret, tls, tlsFields } from '../settings';

const urlOf = (protocol: RegExp, example: string): z.ZodType<string> =>
  z
    .url({ protocol, error: `Use a URL such as ${example}.`, abort: true })
    .refine(
      (url) => !new URL(url).username && !new URL(url).password,
      'Give the login as username and password, not in the URL.',
    );

export const rabbitSettings = z
  .strictObject({
    urls: z.array(urlOf(/^https?$/, 'http://rabbit-1:15672'), 'Give the URL of the management API.').min(1),
    username: z.string('Give a user.').min(1),
    password: secret,
    amqpUrl: urlOf(/^amqps?$/, 'amqp://rabbit-1:5672').optional(),
    tls,
  })
  .refine(({ urls, tls }) => !tls || urls.every((url) => url.startsWith('https:')), {
    path: ['urls'],
    error: 'With tls, use https.',
  });
export type RabbitSettings = z.infer<typeof rabbitSettings>;

/** The flag's URLs hold the login. */
export function settingsFromUrls(given: string[]): RabbitSettings {
  const urls = given.map((url) => new URL(url));
  const { username = 'guest', password = 'guest' } = urls.find((url) => url.username) ?? {};
  return {
    urls: urls.map(({ origin, pathname }) => origin + pathname),
    username: unescape(username),
    password: unescape(password),
  };
}

export const rabbitForm: FormField[] = [
  {
    path: 'urls',
    label: 'Management URLs',
    type: 'list',
    example: 'http://rabbit-1:15672, http://rabbit-2:15672',
    hint: 'One is enough. With more, Sluice goes on when a node is down.',
    guardsSecrets: true,
  },
  { path: 'username', label: 'User', type: 'text', hint: 'It needs the monitoring tag.' },
  { path: 'password', label: 'Password', type: 'text', secret: true },
  {
    path: 'amqpUrl',
    label: 'AMQP address',
    type: 'text',
    example: 'amqps://rabbit.example.com:5671',
    hint: 'Only if it is not on the same host, at the port that the node reports.',
    guardsSecrets: true,
  },
  ...tlsFields('Use my own authority or certificate for TLS'),
];
