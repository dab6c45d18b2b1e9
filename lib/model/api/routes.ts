import type { Endpoint } from './endpoint';
import { type EndpointName, endpoints } from './endpoints';

type Route = Pick<Endpoint, 'method' | 'path' | 'role' | 'scope' | 'changes'>;

/**
 * What a caller needs of `endpoints`, without the schemas. The pages' build replaces this module with its
 * value (scripts/inline-exports.cjs), so that no browser loads a validator.
 */
export const routes = Object.fromEntries(
  Object.entries(endpoints).map(([name, { method, path, role, scope, changes }]) => [
    name,
    { method, path, role, scope, changes },
  ]),
) as Record<EndpointName, Route>;
