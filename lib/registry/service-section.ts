/** What the form asks and tests of any HTTP service beside a cluster. */
import { type ConnectionSteps, StepFailure } from '@/lib/clusters/connection-steps';
import { tlsFields, tlsOptions } from '@/lib/clusters/settings';
import type { FormField } from '@/lib/model/api/cluster-settings';
import type { HttpServiceSettings } from '@/lib/model/http-service';
import { addressOfUrl } from '@/lib/support/address';
import { counted, messageOf } from '@/lib/support/words';

const withUrl = { path: 'url' };

/** The cluster's own fields stand in the same form, so each label names the service. */
export function serviceFields(
  names: { title: string; inText: string; tls: string },
  example: string,
): FormField[] {
  const { title } = names;
  return [
    { path: 'url', label: `${title} URL`, type: 'text', example, guardsSecrets: true },
    { path: 'username', label: `${title} user name`, type: 'text', when: withUrl },
    { path: 'password', label: `${title} password`, type: 'text', secret: true, when: { path: 'username' } },
    {
      path: 'token',
      label: `${title} token`,
      type: 'text',
      hint: 'In place of a user name.',
      secret: true,
      when: withUrl,
    },
    ...tlsFields(names.tls).map((field) =>
      field.when ? { ...field, label: `${field.label} (${names.inText})` } : { ...field, when: withUrl },
    ),
  ];
}

export async function testService(
  settings: HttpServiceSettings,
  steps: ConnectionSteps,
  { kind, noun, count }: { kind: string; noun: string; count: () => Promise<number> },
): Promise<void> {
  const addresses = [addressOfUrl(settings.url)];
  await steps.reach(addresses);
  await steps.shakeHands(
    addresses,
    settings.url.startsWith('https:') ? tlsOptions(settings.tls || true) : undefined,
  );
  const listed = await count().catch((error: unknown) => {
    const problem = messageOf(error);
    if (/\b401\b/.test(problem))
      throw new StepFailure('login', 'It refused the login. Check the user name and password, or the token.');
    if (/\b403\b/.test(problem))
      throw new StepFailure('permission', `This login may not list ${noun}s. Allow it to read them.`);
    throw new StepFailure('port', `It does not answer as ${kind}. Check the URL, with its scheme and path.`);
  });
  steps.pass('permission', `It may list ${counted(listed, noun)}.`);
}
