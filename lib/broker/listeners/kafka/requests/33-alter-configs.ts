import { alterResource, asChanges } from '../configs';
import { handler } from '../handler';
import { AlterConfigs } from '@/lib/wire/kafka/schemas/topics';

/** Settings that the request leaves out return to their defaults. */
export const alterConfigs = handler(AlterConfigs, async ({ resources, validateOnly }, context) => ({
  resources: await Promise.all(
    resources.map((resource) =>
      alterResource(context, resource, () => asChanges(resource.configs), {
        dryRun: validateOnly,
        replace: true,
      }),
    ),
  ),
}));
