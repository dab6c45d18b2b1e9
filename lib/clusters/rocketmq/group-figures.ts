import type { z } from 'zod';
import type { GroupPartitionSnapshot, GroupSnapshot, MemberSnapshot } from '@/lib/model/snapshot';
import { splitAddress } from '@/lib/support/address';
import { answerCodes } from '@/lib/wire/rocketmq/remoting';
import { AnswerCache } from '../answer-cache';
import { allCommits, clientState, groupClients, groupConfigs, queueOfKey } from './answers';
import { isBuiltInGroup, retryTopicOf } from './names';
import { bodyOf, type Servers } from './servers';
import type { BrokerSet, Topology } from './topology';

/** Only a client knows which queues it reads, and asking it is costly. */
const CLIENT_STATE_FRESH_MS = 10_000;
const CLIENT_STATE_PATIENCE_MS = 500;

type Clients = z.infer<typeof groupClients>;
type ClientState = z.infer<typeof clientState>;

export interface BrokerGroups {
  broker: BrokerSet;
  configs: z.infer<typeof groupConfigs>['subscriptionGroupTable'];
  /** By `topic@group`, and then by queue. */
  commits: z.infer<typeof allCommits>['offsetTable'];
}

/** Null if none is connected. */
export async function clientsOf(
  servers: Servers,
  { address }: BrokerSet,
  consumerGroup: string,
): Promise<Clients | null> {
  const answer = await servers.call(
    address,
    'groupClients',
    { consumerGroup },
    { alsoFine: [answerCodes.groupOffline] },
  );
  return answer.code === answerCodes.groupOffline ? null : bodyOf(address, answer, groupClients);
}

/** Puts each group together from what the brokers, and its own clients, say of it. */
export class GroupFigures {
  private readonly states = new AnswerCache(CLIENT_STATE_FRESH_MS, (key: string) => {
    const [address, consumerGroup, clientId] = JSON.parse(key) as [string, string, string];
    return this.servers
      .read(address, 'clientState', { consumerGroup, clientId, jstackEnable: false }, clientState)
      .catch(() => null);
  });

  constructor(
    private readonly servers: Servers,
    private readonly topology: Topology,
  ) {}

  async ofBroker(broker: BrokerSet): Promise<BrokerGroups> {
    const [{ subscriptionGroupTable }, { offsetTable }] = await Promise.all([
      this.servers.read(broker.address, 'groupConfigs', {}, groupConfigs),
      this.servers.read(broker.address, 'allCommits', {}, allCommits),
    ]);
    return { broker, configs: subscriptionGroupTable, commits: offsetTable };
  }

  async snapshots(all: BrokerGroups[]): Promise<GroupSnapshot[]> {
    const topicsByGroup = new Map<string, Set<string>>();
    for (const { configs } of all)
      for (const id of Object.keys(configs)) if (!isBuiltInGroup(id)) topicsByGroup.set(id, new Set());
    for (const key of all.flatMap(({ commits }) => Object.keys(commits))) {
      const [topic = '', group = ''] = key.split('@');
      topicsByGroup.get(group)?.add(topic);
    }
    return Promise.all([...topicsByGroup].map(([id, topics]) => this.snapshot(id, topics, all)));
  }

  private async snapshot(id: string, topics: Set<string>, all: BrokerGroups[]): Promise<GroupSnapshot> {
    const holders = all.filter(({ configs }) => Object.hasOwn(configs, id));
    const enabled = holders.filter(({ configs }) => configs[id]!.consumeEnable).length;
    const answers = await Promise.allSettled(
      holders.map(({ broker }) => clientsOf(this.servers, broker, id)),
    );
    const members = new Map<string, { host: string; through: BrokerSet }>();
    let clients: Clients | undefined;
    answers.forEach((answer, index) => {
      if (answer.status === 'rejected' || !answer.value) return;
      clients = answer.value;
      for (const { clientId, clientAddr } of clients.connectionSet)
        members.set(clientId, { host: splitAddress(clientAddr).host, through: holders[index]!.broker });
    });
    const states = new Map(
      await Promise.all(
        [...members].map(
          async ([clientId, { through }]) => [clientId, await this.stateOf(through, id, clientId)] as const,
        ),
      ),
    );
    const ordered = [...states.values()].some(
      (state) => String(state?.properties.PROP_CONSUMEORDERLY) === 'true',
    );
    const broadcasts = clients?.messageModel === 'BROADCASTING';
    const subscribed = broadcasts ? [] : Object.keys(clients?.subscriptionTable ?? {});
    return {
      id,
      state: members.size > 0 ? 'Online' : 'Offline',
      paused: enabled < holders.length,
      pausing: enabled < holders.length && enabled > 0,
      // A broadcasting client keeps its offsets to itself.
      protocol: !clients ? null : broadcasts ? 'broadcasting' : ordered ? 'ordered' : 'concurrent',
      generation: null,
      membersHidden: members.size === 0 && answers.some(({ status }) => status === 'rejected'),
      members: [...members].map(([clientId, { host }]): MemberSnapshot => ({
        id: clientId,
        instanceId: null,
        clientId,
        host,
        assignmentReadable: states.get(clientId) !== null,
      })),
      partitions: this.partitionsOf(id, new Set([...topics, ...subscribed]), all, states),
      retryTopic: retryTopicOf(id),
    };
  }

  /** A slow client delays no sample: its answer is there for a later one. */
  private stateOf({ address }: BrokerSet, group: string, clientId: string): Promise<ClientState | null> {
    const patience = new Promise<null>((resolve) =>
      setTimeout(resolve, CLIENT_STATE_PATIENCE_MS, null).unref(),
    );
    return Promise.race([this.states.get(JSON.stringify([address, group, clientId])), patience]);
  }

  private partitionsOf(
    group: string,
    topics: Set<string>,
    all: BrokerGroups[],
    states: Map<string, ClientState | null>,
  ): GroupPartitionSnapshot[] {
    const owners = new Map<string, string>();
    for (const [clientId, state] of states) {
      for (const [key, { droped }] of Object.entries(state?.mqTable ?? {})) {
        const { topic, brokerName, queueId } = queueOfKey(key);
        if (!droped) owners.set(`${topic}@${brokerName}@${queueId}`, clientId);
      }
    }
    // Lists name a group by its first topic, which should not be that of its retries.
    const isRetry = (topic: string): number => Number(topic === retryTopicOf(group));
    return [...topics]
      .sort((a, b) => isRetry(a) - isRetry(b) || a.localeCompare(b))
      .flatMap((topic) =>
        this.topology.knownQueues(topic).map(({ partition, broker, queueId }) => ({
          topic,
          partition,
          committed:
            all.find((each) => each.broker === broker)?.commits[`${topic}@${group}`]?.[queueId] ?? null,
          owner: owners.get(`${topic}@${broker.name}@${queueId}`) ?? null,
          nextTimestampMs: null,
        })),
      );
  }
}
