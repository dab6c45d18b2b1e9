import { Refusal } from '@/lib/support/refusal';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';

export type TopicConfig = Record<string, string>;

/** A topic's config, parsed. An unlimited figure is Infinity. */
export interface TopicSettings {
  durable: boolean;
  deletes: boolean;
  compacts: boolean;
  retentionMs: number;
  retentionBytes: number;
  retentionFinishedBytes: number;
  holdsForFirstConsumer: boolean;
  holdsNsqMessages: boolean;
  segmentBytes: number;
  segmentMs: number;
  maxMessageBytes: number;
  minInSyncReplicas: number;
  uncleanElection: boolean;
  stampsAppendTime: boolean;
  maxTimestampLeadMs: number;
  maxTimestampAgeMs: number;
  /** What Kafka producers' batches are stored in. Null leaves them as they come. */
  codec: number | null;
  tombstoneRetentionMs: number;
  minCompactionLagMs: number;
  maxCompactionLagMs: number;
  minDirtyRatio: number;
}

interface Rule {
  expected: string;
  accepts(value: string): boolean;
}

interface Setting extends Rule {
  default: string;
  description: string;
}

const MIB = 1024 * 1024;
const KAFKA_UNLIMITED = '9223372036854775807';
/** A segment is read whole when it is repaired or compacted. */
const MAX_SEGMENT_BYTES = 64 * MIB;
const MEMORY_SEGMENT_BYTES = MIB;
const MAX_MESSAGE_BYTES = 32 * MIB;
/** In the order of their numbers in a batch. */
const CODECS = ['uncompressed', 'gzip', 'snappy', 'lz4', 'zstd'];

const integer = (least: number, most = Infinity): Rule => ({
  expected: most === Infinity ? `a whole number from ${least} up` : `a whole number from ${least} to ${most}`,
  accepts: (value) => /^-?\d{1,19}$/.test(value) && Number(value) >= least && Number(value) <= most,
});
const oneOf = (...values: string[]): Rule => ({
  expected: values.join(' or '),
  accepts: (value) => values.includes(value),
});
const limit = { ...integer(-1), expected: 'a whole number, or -1 for no limit' };
const flag = oneOf('true', 'false');
const ratio: Rule = {
  expected: 'a number from 0 to 1',
  accepts: (value) => /^[\d.]+(e-?\d+)?$/i.test(value) && Number(value) <= 1,
};
const replicaList: Rule = {
  expected: 'pairs such as 0:1,1:2, or *',
  accepts: (value) => /^(\*|(\d+:\d+,?)*)$/.test(value),
};
const setting = (initial: string | number, rule: Rule, description: string): Setting => ({
  default: String(initial),
  description,
  ...rule,
});

const settings = {
  'cleanup.policy': setting(
    'delete',
    oneOf('delete', 'compact', 'compact,delete', 'delete,compact'),
    'Whether old messages are deleted, or compacted to the latest of each key.',
  ),
  'compression.type': setting(
    'producer',
    oneOf('producer', ...CODECS),
    'The codec in which Kafka producers’ batches are stored and served. With producer, they stay as they were sent.',
  ),
  'delete.retention.ms': setting(86_400_000, integer(0), 'How long compaction keeps a tombstone.'),
  durability: setting(
    'disk',
    oneOf('disk', 'memory'),
    'A memory topic skips the disk, and may drop messages. Fixed at creation.',
  ),
  'hold.for.first.consumer': setting(
    'true',
    flag,
    'Keep everything until the topic has had a channel or a commit. Unless you set this to false yourself, what is published over NSQ always waits for a consumer.',
  ),
  'max.compaction.lag.ms': setting(
    KAFKA_UNLIMITED,
    integer(1),
    'Compact a message this old, however little else is waiting.',
  ),
  'max.message.bytes': setting(
    MIB + 12,
    integer(0, 2 ** 31 - 1),
    'The largest message, or Kafka batch. None can exceed 32 MiB.',
  ),
  'message.timestamp.after.max.ms': setting(
    3_600_000,
    integer(0),
    'How far in the future a message’s time may lie. Retention cannot pass it until then.',
  ),
  'message.timestamp.before.max.ms': setting(
    KAFKA_UNLIMITED,
    integer(0),
    'How far in the past a message’s time may lie.',
  ),
  'message.timestamp.type': setting(
    'CreateTime',
    oneOf('CreateTime', 'LogAppendTime'),
    'Whether a message bears the producer’s time or the broker’s.',
  ),
  'min.cleanable.dirty.ratio': setting(0.5, ratio, 'Compact once this share of the log is new.'),
  'min.compaction.lag.ms': setting(0, integer(0), 'Compaction leaves younger messages alone.'),
  'min.insync.replicas': setting(
    2,
    integer(1),
    'With fewer in-sync replicas, writes are refused. Capped by the replica count.',
  ),
  'retention.bytes': setting(
    -1,
    limit,
    'How much each partition keeps. Channels keep what they have not finished, but groups lose what they have not read.',
  ),
  'retention.finished.bytes': setting(
    -1,
    limit,
    'How much the topic keeps of what every consumer has passed.',
  ),
  'retention.ms': setting(
    604_800_000,
    limit,
    'How long messages are kept. Channels keep what they have not finished, but groups lose what they have not read.',
  ),
  'segment.bytes': setting(
    MAX_SEGMENT_BYTES,
    integer(14),
    'The size of one log file. Files never exceed 64 MiB.',
  ),
  'segment.ms': setting(
    604_800_000,
    integer(1),
    'On a compacted topic, how long the newest file stays open, and so uncompacted.',
  ),
  'unclean.leader.election.enable': setting(
    'false',
    flag,
    'Let an out-of-sync replica lead, and lose messages, rather than stay offline.',
  ),
} satisfies Record<string, Setting>;

/** Kafka settings that are taken, and change nothing: they tune its internals, or ask for what we do. */
const tolerated: Record<string, Rule> = {
  'compression.gzip.level': integer(-1),
  'compression.lz4.level': integer(1),
  'compression.zstd.level': integer(-131072),
  'file.delete.delay.ms': integer(0),
  'flush.messages': integer(1),
  'flush.ms': integer(0),
  'follower.replication.throttled.replicas': replicaList,
  'index.interval.bytes': integer(0),
  'leader.replication.throttled.replicas': replicaList,
  'local.retention.bytes': integer(-2),
  'local.retention.ms': integer(-2),
  'message.downconversion.enable': flag,
  'message.format.version': {
    expected: 'a version such as 3.0-IV1',
    accepts: (value) => /^\d[\w.-]*$/.test(value),
  },
  preallocate: flag,
  'remote.log.copy.disable': flag,
  'remote.log.delete.on.disable': flag,
  'remote.storage.enable': flag,
  'segment.index.bytes': integer(4),
  'segment.jitter.ms': integer(0),
};

/** Before Kafka 3.6, one setting bounded a message's time on both sides. */
const BOTH_BOUNDS = 'message.timestamp.difference.max.ms';
const bothBounds = setting(
  KAFKA_UNLIMITED,
  integer(0),
  'How far from now a message’s time may lie, on either side.',
);

const rules = new Map<string, Rule>(Object.entries({ ...tolerated, ...settings, [BOTH_BOUNDS]: bothBounds }));

/** Gives the config with the changes made, or refuses the first that is wrong. */
export function applyChanges(config: TopicConfig, changes: ConfigChanges): TopicConfig {
  const changed = { ...config };
  for (const [name, given] of Object.entries(changes)) {
    const rule = rules.get(name);
    if (!rule) throw new Refusal('invalid_config', `${name} is not a topic setting that Sluice honours.`);
    const value = given
      ?.trim()
      .replace(/\s*,\s*/g, ',')
      .replace(/^(true|false)$/i, (word) => word.toLowerCase());
    if (value === undefined) delete changed[name];
    else if (rule.accepts(value)) changed[name] = value;
    else throw new Refusal('invalid_config', `${name} must be ${rule.expected}.`);
  }
  return changed;
}

/** `inherited` holds the defaults that follow from who created the topic. */
export function parseSettings(config: TopicConfig, inherited: TopicConfig = {}): TopicSettings {
  const text = (name: keyof typeof settings): string =>
    config[name] ?? inherited[name] ?? settings[name].default;
  const figure = (name: keyof typeof settings): number =>
    text(name) === '-1' ? Infinity : Number(text(name));
  const eitherSideMs = Number(config[BOTH_BOUNDS] ?? bothBounds.default);
  const durable = text('durability') === 'disk';
  return {
    durable,
    deletes: text('cleanup.policy').includes('delete'),
    compacts: text('cleanup.policy').includes('compact'),
    retentionMs: figure('retention.ms'),
    retentionBytes: figure('retention.bytes'),
    retentionFinishedBytes: figure('retention.finished.bytes'),
    holdsForFirstConsumer: text('hold.for.first.consumer') === 'true',
    holdsNsqMessages: config['hold.for.first.consumer'] !== 'false',
    segmentBytes: Math.min(figure('segment.bytes'), durable ? MAX_SEGMENT_BYTES : MEMORY_SEGMENT_BYTES),
    segmentMs: figure('segment.ms'),
    maxMessageBytes: Math.min(figure('max.message.bytes'), MAX_MESSAGE_BYTES),
    minInSyncReplicas: figure('min.insync.replicas'),
    uncleanElection: text('unclean.leader.election.enable') === 'true',
    stampsAppendTime: text('message.timestamp.type') === 'LogAppendTime',
    maxTimestampLeadMs: Math.min(figure('message.timestamp.after.max.ms'), eitherSideMs),
    maxTimestampAgeMs: Math.min(figure('message.timestamp.before.max.ms'), eitherSideMs),
    codec: text('compression.type') === 'producer' ? null : CODECS.indexOf(text('compression.type')),
    tombstoneRetentionMs: figure('delete.retention.ms'),
    minCompactionLagMs: figure('min.compaction.lag.ms'),
    maxCompactionLagMs: figure('max.compaction.lag.ms'),
    minDirtyRatio: figure('min.cleanable.dirty.ratio'),
  };
}

export function describeConfig(config: TopicConfig, inherited: TopicConfig): ConfigEntry[] {
  const known: Partial<Record<string, Setting>> = { ...settings, [BOTH_BOUNDS]: bothBounds };
  return [...new Set([...Object.keys(settings), ...Object.keys(config)])].sort().map((name) => ({
    name,
    value: config[name] ?? inherited[name] ?? known[name]!.default,
    overridden: name in config,
    inherited: inherited[name] ?? known[name]?.default,
    readOnly: name === 'durability',
    description: known[name]?.description ?? 'No effect: it tunes a part of Kafka that Sluice does not have.',
  }));
}
