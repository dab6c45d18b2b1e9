/** Kafka's bit sets of what a caller may do, which admin clients can ask for with a description. */
import type { Role } from '@/lib/model/grants';

const bits = {
  read: 3,
  write: 4,
  create: 5,
  delete: 6,
  alter: 7,
  describe: 8,
  clusterAction: 9,
  describeConfigs: 10,
  alterConfigs: 11,
  idempotentWrite: 12,
};

/** What each role adds, on each kind of resource. */
const granted = {
  topic: {
    viewer: ['describe', 'describeConfigs'],
    reader: ['read'],
    operator: ['write', 'create', 'delete', 'alter', 'alterConfigs'],
  },
  group: { viewer: ['describe', 'describeConfigs'], reader: ['read'], operator: ['delete', 'alterConfigs'] },
  cluster: {
    viewer: ['describe', 'describeConfigs'],
    operator: ['create', 'alter', 'idempotentWrite'],
    admin: ['clusterAction', 'alterConfigs'],
  },
} satisfies Record<string, Partial<Record<Role, (keyof typeof bits)[]>>>;

export function authorizedOperations(
  resource: keyof typeof granted,
  hasRole: (role: Role) => boolean,
): number {
  return Object.entries<(keyof typeof bits)[]>(granted[resource])
    .flatMap(([role, operations]) => (hasRole(role as Role) ? operations : []))
    .reduce((set, operation) => set | (1 << bits[operation]), 0);
}
