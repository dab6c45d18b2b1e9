import type { ConnectionSteps } from '@/lib/clusters/connection-steps';
import { SchemasFacet } from '@/lib/clusters/schema-registry/schemas-facet';
import type { HttpServiceSettings } from '@/lib/model/http-service';
import { serviceFields, testService } from './service-section';

export const schemaRegistrySection = {
  id: 'schemaRegistry',
  label: 'Schema registry',
  fields: serviceFields(
    { title: 'Registry', inText: 'registry', tls: 'The registry needs TLS settings' },
    'https://registry:8081',
  ),
  test: (settings: HttpServiceSettings, steps: ConnectionSteps): Promise<void> =>
    testService(settings, steps, {
      kind: 'a schema registry',
      noun: 'subject',
      count: async () => (await new SchemasFacet(settings).subjects()).length,
    }),
};
