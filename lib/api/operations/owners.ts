import { findTopic } from '../lookup';
import type { Operations } from '../operation';

export const ownerOperations = {
  'owner.get': ({ services, params }) => services.owners.of(params),

  'owner.set': async ({ managed, services: { owners }, params, body, change }) => {
    findTopic(managed, params);
    change.before = owners.of(params);
    await owners.set(params, body);
    return (change.after = owners.of(params));
  },
} satisfies Partial<Operations>;
