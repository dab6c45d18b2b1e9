import { crc32c } from '@node-rs/crc32';
import type { Endpoint } from './handler';

/**
 * Any node can serve any group or transactional id, since they share one coordinator. Each is still given one node,
 * because clients list them by asking every node and adding up the answers.
 */
export function coordinatorOf(key: string, endpoints: Endpoint[]): Endpoint | undefined {
  return endpoints[crc32c(key) % endpoints.length];
}
