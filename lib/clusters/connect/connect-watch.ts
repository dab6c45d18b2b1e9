import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectorSnapshot, Culprit } from '@/lib/model/connect';
import type { ClusterSnapshot, Gap } from '@/lib/model/snapshot';
import { messageOf } from '@/lib/support/words';
import type { LogFacet } from '../cluster';
import type { Config, Status } from './answers';
import type { ConnectCluster } from './connect-cluster';
import { findCulprit, rootCause, type Unread } from './failures';
import { scrub } from './secrets';

const FRESH_MS = { least: 900, eachConnector: 10 };
/** A sample waits this long for Connect, and otherwise goes on with what was known. */
const PATIENCE_MS = 400;
const TOPICS_FRESH_MS = 15_000;
const TOPIC_LOOKUPS_A_ROUND = 10;

/** Follows the connectors of one Connect cluster, without ever holding up the samples of its Kafka cluster. */
export class ConnectWatch {
  private connectors: ConnectorSnapshot[] = [];
  private problem: string | null = 'It has not answered yet.';
  private askedAtMs = 0;
  private asking: Promise<void> | null = null;
  private topics = new Map<string, { names: string[]; atMs: number }>();
  /** By connector. `evidence` changes whenever the search could end otherwise. */
  private culprits = new Map<string, { evidence: string; culprit: Culprit | null }>();

  constructor(
    private readonly connect: ConnectCluster,
    private readonly log: LogFacet | undefined,
  ) {}

  async sample(kafka: ClusterSnapshot): Promise<{ connectors: ConnectorSnapshot[]; gaps: Gap[] }> {
    const isDue =
      Date.now() - this.askedAtMs >= FRESH_MS.least + this.connectors.length * FRESH_MS.eachConnector;
    if (isDue && !this.asking) {
      this.askedAtMs = Date.now();
      this.asking = this.read(kafka)
        .catch((error: unknown) => void (this.problem = messageOf(error)))
        .finally(() => (this.asking = null));
      await Promise.race([this.asking, sleep(PATIENCE_MS, null, { ref: false })]);
    }
    if (this.problem === null) return { connectors: this.connectors, gaps: [] };
    return {
      connectors: this.connectors.map((each) => ({
        ...each,
        state: 'UNKNOWN',
        tasks: [],
        cause: null,
        failedOn: null,
      })),
      gaps: [{ source: `Kafka Connect ${this.connect.name}`, reason: this.problem }],
    };
  }

  /** The console has changed a connector. */
  forget(): void {
    this.askedAtMs = 0;
  }

  private async read(kafka: ClusterSnapshot): Promise<void> {
    const all = Object.entries(await this.connect.all());
    const names = new Set(all.map(([name]) => name));
    this.topics = new Map([...this.topics].filter(([name]) => names.has(name)));
    this.culprits = new Map([...this.culprits].filter(([name]) => names.has(name)));
    await this.readTopics([...names]);
    const unstarted: Status = { type: 'unknown', connector: { state: 'UNASSIGNED' }, tasks: [] };
    this.connectors = await Promise.all(
      all.map(([name, { status = unstarted, info }]) =>
        this.describe(name, status, info?.config ?? {}, kafka),
      ),
    );
    this.problem = null;
  }

  private async readTopics(connectors: string[]): Promise<void> {
    const readAtMs = (name: string): number => this.topics.get(name)?.atMs ?? 0;
    const due = connectors.filter((name) => Date.now() - readAtMs(name) > TOPICS_FRESH_MS);
    await Promise.all(
      due
        .sort((a, b) => readAtMs(a) - readAtMs(b))
        .slice(0, TOPIC_LOOKUPS_A_ROUND)
        // A worker may have topic tracking turned off.
        .map(async (name) =>
          this.topics.set(name, {
            names: await this.connect.activeTopics(name).catch(() => []),
            atMs: Date.now(),
          }),
        ),
    );
  }

  private async describe(
    name: string,
    status: Status,
    config: Config,
    kafka: ClusterSnapshot,
  ): Promise<ConnectorSnapshot> {
    const trace = [status.connector, ...status.tasks].find(({ state }) => state === 'FAILED')?.trace;
    // Where Connect does not tell which settings are secret, any may be.
    const secrets = trace
      ? await this.connect.secretsOf(config).catch(() => Object.keys(config).filter((key) => config[key]))
      : [];
    const shown = ({
      state,
      worker_id: worker = null,
      trace,
    }: Status['connector']): Omit<ConnectorSnapshot['tasks'][number], 'id'> => ({
      state,
      worker,
      cause: state === 'FAILED' && trace ? rootCause(scrub(trace, config, secrets)) : null,
    });
    const own = shown(status.connector);
    const tasks = status.tasks.map((task) => ({ id: task.id, ...shown(task) }));
    const group = status.type === 'sink' ? (config['consumer.override.group.id'] ?? `connect-${name}`) : null;
    const commits = kafka.groups.find(({ id }) => id === group)?.partitions ?? [];
    const topics =
      group !== null && config.topics
        ? config.topics.split(',').map((topic) => topic.trim())
        : [...new Set([...(this.topics.get(name)?.names ?? []), ...commits.map(({ topic }) => topic)])];
    return {
      ...own,
      connect: this.connect.name,
      name,
      type: status.type,
      plugin: config['connector.class'] ?? '',
      cause: [own, ...tasks].find(({ cause }) => cause)?.cause ?? null,
      tasks,
      topics: topics.sort(),
      group,
      failedOn:
        group !== null && trace ? await this.culpritOf(name, trace, unreadOf(kafka, group, topics)) : null,
    };
  }

  private async culpritOf(name: string, trace: string, unread: Unread[]): Promise<Culprit | null> {
    const evidence = JSON.stringify([
      trace,
      unread.map(({ topic, partition, from }) => [topic, partition, from]),
    ]);
    if (this.log && this.culprits.get(name)?.evidence !== evidence) {
      this.culprits.delete(name);
      // Without the right to read, the finding still has its cause.
      await findCulprit(this.log, trace, unread).then(
        (culprit) => this.culprits.set(name, { evidence, culprit }),
        () => {},
      );
    }
    return this.culprits.get(name)?.culprit ?? null;
  }
}

/** A sink without a commit starts at the beginning. */
function unreadOf({ topics, groups }: ClusterSnapshot, group: string, names: string[]): Unread[] {
  const commits = groups.find(({ id }) => id === group)?.partitions ?? [];
  return topics
    .filter(({ name }) => names.includes(name))
    .flatMap(({ name: topic, partitions }) =>
      partitions.map(({ id: partition, startOffset, endOffset }) => {
        const committed = commits.find(
          (each) => each.topic === topic && each.partition === partition,
        )?.committed;
        return { topic, partition, from: Math.max(committed ?? 0, startOffset ?? 0), to: endOffset ?? 0 };
      }),
    )
    .filter(({ from, to }) => from < to);
}
