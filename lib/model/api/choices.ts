/** Choices and limits that pages offer too. They are apart from the schemas so that a browser loads no validator. */

export const LEAST_PASSWORD_LENGTH = 10;

export const MAX_EXPRESSION_LENGTH = 2048;

export const MAX_IMPORT_BYTES = 1024 ** 3;

/** Worst first. */
export const verdicts = [
  'stuck',
  'blocked',
  'falling_behind',
  'no_consumers',
  'paused',
  'draining',
  'unknown',
  'keeping_pace',
  'caught_up',
] as const;

/** Worst first. */
export const partitionStates = ['offline', 'belowMinimum', 'underReplicated', 'healthy'] as const;

/**
 * `in`, `inBytes`, `due`, `out`, `requeues` and `timeouts` are a second; the others are levels.
 * They are stored in this order, so a new one goes last.
 */
export const historyMetrics = {
  cluster: [
    'in',
    'out',
    'backlog',
    'requeues',
    'timeouts',
    'sizeBytes',
    'nodesUp',
    'underReplicated',
    'offline',
    'due',
    'inBytes',
  ],
  node: ['in', 'sizeBytes', 'leaders', 'outOfSync'],
  topic: ['in', 'out', 'backlog', 'sizeBytes', 'underReplicated', 'due', 'inBytes'],
  channel: ['in', 'out', 'backlog', 'ageMs', 'requeues', 'timeouts', 'inFlight', 'deferred', 'dead'],
  queue: ['in', 'out', 'backlog', 'ageMs', 'requeues', 'inFlight', 'dead'],
  group: ['in', 'out', 'backlog', 'ageMs'],
  connector: ['backlog'],
} as const;

export const comparisons = ['1d', '7d'] as const;
export const historyRanges = ['5m', '15m', '1h', '6h', '24h', '7d', '30d'] as const;

/** Each key sorts upwards, and downwards with a `-` before it. Ties go by name. */
export type Sort<Key extends string> = Key | `-${Key}`;

function bothWays<const Key extends string>(...keys: Key[]): Sort<Key>[] {
  return keys.flatMap((key): Sort<Key>[] => [key, `-${key}`]);
}

export const topicSorts = bothWays(
  'name',
  'health',
  'partitionCount',
  'inRate',
  'sizeBytes',
  'messages',
  'consumerCount',
  'backlog',
  'dead',
);
export const consumerSorts = bothWays('verdict', 'name', 'backlog', 'age', 'outRate', 'clientCount', 'dead');
export const queueSorts = bothWays(
  'verdict',
  'name',
  'ready',
  'unacknowledged',
  'age',
  'inRate',
  'outRate',
  'clientCount',
);
export const partitionSorts = bothWays('id', 'state', 'leader', 'inRate', 'messages');
export const groupPartitionSorts = bothWays('topic', 'lag', 'age');

export const consumerKinds = ['channel', 'group', 'queue'] as const;
export const auditOutcomes = ['done', 'refused', 'failed', 'partial', 'unknown'] as const;

export const sampleScenes = ['poison', 'crash', 'surge', 'calm'] as const;
export type SampleScene = (typeof sampleScenes)[number];
