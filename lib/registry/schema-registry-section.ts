import { type ConnectionSteps, StepFailure } from '@/lib/clusters/connection-steps';
import { tlsFields, tlsOptions } from '@/lib/clusters/settings';
import type { FormField } from '@/lib/model/api/cluster-settings';
import type { FormatSettings } from '@/lib/model/formats';
import { addressOfUrl } from '@/lib/support/address';
import { counted, messageOf } from '@/lib/support/words';

const withUrl = { path: 'url' };

const fields: FormField[] = [
  { path: 'url', label: 'Registry URL', type: 'text', example: 'https://registry:8081', guardsSecrets: true },
  { path: 'username', label: 'Registry user name', type: 'text', when: withUrl },
  { path: 'password', label: 'Registry password', type: 'text', secret: true, when: { path: 'username' } },
  {
    path: 'token',
    label: 'Registry token',
    type: 'text',
    hint: 'In place of a user name.',
    secret: true,
    when: withUrl,
  },
  // The cluster's own fields of these names stand in the same form.
  ...tlsFields('The registry needs TLS settings').map((field) =>
    field.when ? { ...field, label: `${field.label} (registry)` } : { ...field, when: withUrl },
  ),
];

async function test(
  settings: NonNullable<FormatSettings['schemaRegistry']>,
  steps: ConnectionSteps,
): Promise<void> {
  const addresses = [addressOfUrl(settings.url)];
  await steps.reach(addresses);
  await steps.shakeHands(
    addresses,
    settings.url.startsWith('https:') ? (tlsOptions(settings.tls) ?? {}) : undefined,
  );
  const { SchemaRegistry } = await import('@/lib/messages/decoders/schema-registry');
  const subjects = await new SchemaRegistry(settings).subjects().catch((error: unknown) => {
    const problem = messageOf(error);
    if (/\b401\b/.test(problem))
      throw new StepFailure('login', 'It refused the login. Check the user name and password, or the token.');
    if (/\b403\b/.test(problem))
      throw new StepFailure('permission', 'This login may not list subjects. Allow it to read them.');
    throw new StepFailure(
      'port',
      'It does not answer as a schema registry. Check the URL, with its scheme and path.',
    );
  });
  steps.pass('permission', `It may list ${counted(subjects.length, 'subject')}.`);
}

export const schemaRegistrySection = { id: 'schemaRegistry', label: 'Schema registry', fields, test };
