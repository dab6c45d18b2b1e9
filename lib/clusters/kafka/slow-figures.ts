import { setTimeout as sleep } from 'node:timers/promises';
import type { NodeSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { DescribeLogDirs } from '@/lib/wire/kafka/schemas/cluster';
import { Produce } from '@/lib/wire/kafka/schemas/log';
import { DescribeConfigs, resourceTypes } from '@/lib/wire/kafka/schemas/topics';
import { errorName } from './broker-errors';
import type { Brokers } from './brokers';
import { inChunks } from './in-chunks';
import type { Link } from './link';
import { QuorumWatch } from './quorum';
import { WriteTxnMarkers } from './schemas';

const TOPICS_A_REQUEST = 500;
const POLICY_KEYS = ['min.insync.replicas', 'retention.ms', 'cleanup.policy', 'remote.storage.enable'];
const POLICIES_FRESH_MS = 60_000;
const DISKS_FRESH_MS = { least: 5000, eachPartition: 0.5 };
/** A sample waits this long for them, and otherwise goes on with what was known. */
const PATIENCE_MS = 500;

export type Policy = Pick<TopicSnapshot, 'minInSyncReplicas' | 'retentionMs' | 'compacted'> & {
  tiered: boolean;
};
const UNKNOWN_POLICY: Policy = {
  minInSyncReplicas: null,
  retentionMs: null,
  compacted: false,
  tiered: false,
};

export interface DiskUse extends Pick<NodeSnapshot, 'directory' | 'storedBytes' | 'disk'> {
  /** By topic, then by partition. */
  sizes: Map<string, (number | undefined)[]>;
}

/** Figures that are costly to ask for and slow to change. A service that refuses them leaves them unknown. */
export class SlowFigures {
  readonly quorum: QuorumWatch;
  readonly disks = new Map<number, DiskUse>();
  /** Whether a topic with fewer replicas than its `min.insync.replicas` still takes writes. */
  capsMinInSync = true;
  private policies = new Map<string, Policy>();
  private policiesAtMs = 0;
  private disksAtMs = 0;
  private refreshing: Promise<unknown> | null = null;

  constructor(private readonly brokers: Brokers) {
    this.quorum = new QuorumWatch(brokers);
  }

  policy(topic: string): Policy {
    return this.policies.get(topic) ?? UNKNOWN_POLICY;
  }

  /** The console has changed this topic. */
  forget(topic: string): void {
    this.policies.delete(topic);
    this.disksAtMs = 0;
  }

  async refresh(topics: string[], partitionCount: number): Promise<void> {
    const quorum = this.quorum.refresh();
    if (this.refreshing) return;
    this.refreshing = Promise.allSettled([this.readPolicies(topics), this.readDisks(partitionCount)]).finally(
      () => (this.refreshing = null),
    );
    await Promise.race([Promise.all([this.refreshing, quorum]), sleep(PATIENCE_MS, null, { ref: false })]);
  }

  private async readPolicies(topics: string[]): Promise<void> {
    const isStale = Date.now() - this.policiesAtMs > POLICIES_FRESH_MS;
    const wanted = isStale ? topics : topics.filter((name) => !this.policies.has(name));
    if (isStale) {
      this.policiesAtMs = Date.now();
      const present = new Set(topics);
      this.policies = new Map([...this.policies].filter(([name]) => present.has(name)));
    }
    const { live } = this.brokers;
    for (const names of inChunks(wanted, TOPICS_A_REQUEST)) {
      const link = this.brokers.link(live[Math.floor(Math.random() * live.length)]!, 'details');
      this.capsMinInSync = !(await isApacheKafkaBefore37(link));
      const request = {
        resources: names.map((name) => ({ type: resourceTypes.topic, name, keys: POLICY_KEYS })),
      };
      for (const resource of (await link.call(DescribeConfigs, request)).resources) {
        // That broker has not heard of a new topic yet. The next sample asks again.
        if (errorName(resource) === 'UNKNOWN_TOPIC_OR_PARTITION') continue;
        const { name, configs } = resource;
        const [minInSync, retention, cleanup = '', tiered] = POLICY_KEYS.map(
          (key) => configs.find((config) => config.name === key)?.value ?? undefined,
        );
        this.policies.set(name, {
          minInSyncReplicas: Number(minInSync) || null,
          retentionMs: cleanup.includes('delete') && Number(retention) >= 0 ? Number(retention) : null,
          compacted: cleanup.includes('compact'),
          tiered: tiered === 'true',
        });
      }
    }
  }

  private async readDisks(partitionCount: number): Promise<void> {
    if (Date.now() - this.disksAtMs < DISKS_FRESH_MS.least + partitionCount * DISKS_FRESH_MS.eachPartition)
      return;
    this.disksAtMs = Date.now();
    await Promise.allSettled(
      this.brokers.live.map(async (node) => this.disks.set(node, await readDiskUse(this.brokers, node))),
    );
  }
}

/** No request tells the version. 3.7 brought Produce 10, and only Kafka's own brokers send each other markers. */
async function isApacheKafkaBefore37(link: Link): Promise<boolean> {
  const offers = async (key: number, minVersion: number): Promise<boolean> =>
    (await link.versionOf({ key, minVersion, maxVersion: Infinity })) !== null;
  return (await offers(WriteTxnMarkers.key, 0)) && !(await offers(Produce.key, 10));
}

export async function readDiskUse(
  brokers: Brokers,
  node: number,
  only: { name: string; partitions: number[] }[] | null = null,
): Promise<DiskUse> {
  const response = await brokers.link(node, 'details').call(DescribeLogDirs, { topics: only });
  const directories = response.directories.filter(({ errorCode }) => errorCode === 0);
  const sizes: DiskUse['sizes'] = new Map();
  let storedBytes = 0;
  for (const { name, partitions } of directories.flatMap(({ topics }) => topics)) {
    const ofTopic = sizes.get(name) ?? sizes.set(name, []).get(name)!;
    for (const { index, sizeBytes, isFuture } of partitions) {
      storedBytes += sizeBytes;
      if (!isFuture) ofTopic[index] = sizeBytes;
    }
  }
  // A broker is in trouble as soon as its fullest disk is.
  const [fullest] = directories
    .filter(({ totalBytes }) => totalBytes > 0)
    .sort((a, b) => a.usableBytes / a.totalBytes - b.usableBytes / b.totalBytes);
  return {
    directory: directories.map(({ path }) => path).join(', ') || null,
    storedBytes: directories.length > 0 ? storedBytes : null,
    disk: fullest ? { freeBytes: fullest.usableBytes, totalBytes: fullest.totalBytes } : null,
    sizes,
  };
}
