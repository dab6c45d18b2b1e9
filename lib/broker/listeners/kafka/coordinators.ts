import { crc32c } from '@node-rs/crc32';
import type { Endpoint } from './handler';

/**
 * Any node can serve any group, since they share one coordinator. Each group is still given one node,
 * because clients list groups by asking every node and adding up the answers.
 */
export function coordinatorOf(groupId: string, endpoints: Endpoint[]): Endpoint | undefined {
  return endpoints[crc32c(groupId) % endpoints.length];
}
