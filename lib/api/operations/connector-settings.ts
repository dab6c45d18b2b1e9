import { createHash } from 'node:crypto';
import { mapValues, union } from 'es-toolkit';
import type { Config } from '@/lib/clusters/connect/answers';
import type { ConnectCluster } from '@/lib/clusters/connect/connect-cluster';
import { hideSecrets, withKeptSecrets } from '@/lib/clusters/connect/secrets';
import { ifMissing } from '@/lib/clusters/http-service';
import { diffOf, HIDDEN } from '@/lib/model/diff';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { facet, findConnector } from '../lookup';
import type { Call, Operations } from '../operation';

async function readEdit({
  managed,
  params,
  body,
}: Call<'connector.validate'>): Promise<{ connect: ConnectCluster; stored: Config | null; config: Config }> {
  const connect = facet(managed, 'connect').cluster(params.connect);
  const stored = await connect.config(params.connector).catch(ifMissing(null));
  const typed = mapValues(body.config, (value) => (value === null ? null : String(value)));
  return { connect, stored, config: { ...withKeptSecrets(typed, stored), name: params.connector } };
}

export const connectorSettingsOperations = {
  'connectPlugin.list': async ({ managed, params }) => {
    const plugins = await facet(managed, 'connect').cluster(params.connect).plugins();
    return { plugins: plugins.map(({ version = null, ...plugin }) => ({ ...plugin, version })) };
  },

  'connector.config': async ({ managed, params }) => {
    const connect = facet(managed, 'connect').cluster(params.connect);
    const config = await connect.config(params.connector);
    return { config: hideSecrets(config, await connect.secretsOf(config)) };
  },

  'connector.validate': async (call) => {
    const { connect, config } = await readEdit(call);
    return { fields: await connect.validate(config) };
  },

  'connector.save': async (call) => {
    const { managed, params, binding, change } = call;
    const { connect, stored, config } = await readEdit(call);
    const digest = createHash('sha256')
      .update(JSON.stringify(diffOf({}, stored ?? {})))
      .digest('hex');
    if ((await binding.pin(() => digest)) !== digest)
      throw new Refusal(
        'conflict',
        'Its settings have changed since the preview, so nothing was done. Take a new one.',
      );
    const faults = (await connect.validate(config)).flatMap(({ name, errors }) =>
      errors.map((error) => `${name}: ${error}`),
    );
    if (faults.length > 0) throw invalidField('config', faults.slice(0, 5).join(' '));
    const secrets = union(await connect.secretsOf(config), await connect.secretsOf(stored ?? {}));
    const changes = diffOf(stored ?? {}, config).map(({ name, before, after }) =>
      secrets.includes(name)
        ? { name, before: before && HIDDEN, after: after && HIDDEN }
        : { name, before, after },
    );
    change.before = undefined;
    change.after = changes;
    return {
      preview: {
        summary: stored
          ? 'Its tasks restart with these changes, and keep their offsets.'
          : 'It starts at once.',
        changes,
        exists: stored !== null,
      },
      apply: () =>
        facet(managed, 'connect').change(params.connect, async () => {
          await (stored
            ? connect.configure(params.connector, config)
            : connect.create(params.connector, config));
          await connect.until(params.connector, () => true);
        }),
    };
  },

  'connector.delete': ({ managed, params }) => {
    const { name } = findConnector(managed, params).snapshot;
    return {
      preview: {
        summary: `This stops ${name} and deletes its settings, secrets included. Its offsets and topics stay, so a connector of the same name would go on from there.`,
      },
      apply: () => facet(managed, 'connect').change(params.connect, (connect) => connect.delete(name)),
    };
  },
} satisfies Partial<Operations>;
