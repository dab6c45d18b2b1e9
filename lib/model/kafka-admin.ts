/** In the order of Kafka's own numbers, which start at 2 for each of these lists. */
export const aclResourceTypes = [
  'topic',
  'group',
  'cluster',
  'transactionalId',
  'delegationToken',
  'user',
] as const;
export const aclOperations = [
  'all',
  'read',
  'write',
  'create',
  'delete',
  'alter',
  'describe',
  'clusterAction',
  'describeConfigs',
  'alterConfigs',
  'idempotentWrite',
  'createTokens',
  'describeTokens',
  'twoPhaseCommit',
] as const;
export const aclPermissions = ['deny', 'allow'] as const;
export const aclPatterns = ['literal', 'prefixed'] as const;

export interface Acl {
  /** Such as `User:billing`. */
  principal: string;
  /** An address, or `*`. */
  host: string;
  permission: (typeof aclPermissions)[number];
  operation: (typeof aclOperations)[number];
  resourceType: (typeof aclResourceTypes)[number];
  resourceName: string;
  pattern: (typeof aclPatterns)[number];
}

/** A partition on its way to other nodes. */
export interface Reassignment {
  topic: string;
  partition: number;
  /** The old and the new together. */
  replicas: number[];
  adding: number[];
  removing: number[];
  /** From 0 to 1: how much of the partition its slowest new replica holds. */
  progress: number | null;
}

/** What a partition remembers of one producer id. */
export interface Producer {
  producerId: string;
  partition: number;
  epoch: number;
  lastSequence: number;
  lastWriteAtMs: number | null;
  /** Where its open transaction begins. */
  openSinceOffset: number | null;
}

export interface LogDirectory {
  path: string;
  problem: string | null;
  replicas: number | null;
  storedBytes: number | null;
  freeBytes: number | null;
  totalBytes: number | null;
}

export const quotaKeys = [
  'producer_byte_rate',
  'consumer_byte_rate',
  'request_percentage',
  'controller_mutation_rate',
  'connection_creation_rate',
] as const;
export type QuotaLimits = Partial<Record<(typeof quotaKeys)[number], number | null>>;

/** In place of a name: each user, client id or address that has no quota of its own. */
export const DEFAULT_ENTITY = '<default>';

export interface Quota {
  user?: string;
  clientId?: string;
  ip?: string;
  limits: QuotaLimits;
}

/** Such as `user billing, client id batch`. */
export function quotaEntity({ user, clientId, ip }: Quota): string {
  return Object.entries({ user, 'client id': clientId, address: ip })
    .flatMap(([kind, name]) => (name === undefined ? [] : `${kind} ${name}`))
    .join(', ');
}

/** In the order of Kafka's own numbers, from 1. */
export const scramMechanisms = ['SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;
export type ScramMechanism = (typeof scramMechanisms)[number];

export interface ScramUser {
  name: string;
  mechanism: ScramMechanism;
  iterations: number;
}
