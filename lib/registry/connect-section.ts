import { range } from 'es-toolkit';
import { ConnectCluster } from '@/lib/clusters/connect/connect-cluster';
import { type ConnectSettings, MOST_CONNECT_CLUSTERS } from '@/lib/clusters/connect/settings';
import type { ConnectionSteps } from '@/lib/clusters/connection-steps';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { fieldsOf } from '@/lib/model/cluster-form';
import { serviceFields, testService } from './service-section';

/** Each Connect cluster that has a URL makes room for the next. */
function fieldsAt(index: number): FormField[] {
  const title = index === 0 ? 'Connect' : `Connect ${index + 1}`;
  const [url, ...login] = serviceFields(
    { title, inText: title, tls: `${title} needs TLS settings` },
    'http://connect:8083',
  );
  const name: FormField = {
    path: 'name',
    label: `${title} name`,
    type: 'text',
    example: 'default',
    when: { path: 'url' },
  };
  return fieldsOf({ id: String(index), fields: [url!, name, ...login] }).map((field) =>
    field.when || index === 0 ? field : { ...field, when: { path: `${index - 1}.url` } },
  );
}

export const connectSection = {
  id: 'connect',
  label: 'Kafka Connect',
  fields: range(MOST_CONNECT_CLUSTERS).flatMap(fieldsAt),
  async test(all: ConnectSettings, steps: ConnectionSteps): Promise<void> {
    for (const settings of all) {
      await testService(settings, steps, {
        kind: 'Kafka Connect',
        noun: 'connector',
        count: async () => Object.keys(await new ConnectCluster(settings).all()).length,
      });
    }
  },
};
