import { Refusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import type { GroupPausingFacet, GroupsFacet } from '../cluster';
import { type GroupConfig, groupConfigs } from './answers';
import { clientsOf } from './group-figures';
import type { Servers } from './servers';
import { type BrokerSet, onEach, type Topology } from './topology';

export class GroupAdmin implements GroupsFacet, GroupPausingFacet {
  constructor(
    private readonly servers: Servers,
    private readonly topology: Topology,
  ) {}

  async setOffsets(
    group: string,
    offsets: { topic: string; partition: number; offset: number | null }[],
  ): Promise<void> {
    if (offsets.some(({ offset }) => offset === null))
      throw new Refusal(
        'unsupported',
        'RocketMQ cannot remove a single commit. Give an offset for each queue.',
      );
    const moves = await Promise.all(
      offsets.map(async (move) => ({ ...move, ...(await this.topology.queue(move.topic, move.partition)) })),
    );
    await onEach([...new Set(moves.map(({ broker }) => broker))], async (broker) => {
      if (!(await this.configOn(broker, group)))
        await this.save(broker, { groupName: group, consumeEnable: true });
      const isLive = (await clientsOf(this.servers, broker, group)) !== null;
      for (const { topic, queueId, offset } of moves.filter((move) => move.broker === broker)) {
        // A reset that no pull takes up would wait, and undo whatever the group commits in the meantime.
        if (isLive)
          await this.servers.call(broker.address, 'resetOffset', {
            group,
            topic,
            queueId,
            offset: offset!,
            timestamp: 0,
            isForce: true,
          });
        await this.servers.call(broker.address, 'writeCommit', {
          consumerGroup: group,
          topic,
          queueId,
          commitOffset: offset!,
        });
      }
    });
  }

  async delete(group: string): Promise<void> {
    const brokers = await this.topology.allMasters();
    const clients = (
      await Promise.all(brokers.map((broker) => clientsOf(this.servers, broker, group)))
    ).flatMap((answer) => answer?.connectionSet ?? []);
    if (clients.length > 0)
      throw new Refusal(
        'conflict',
        `Stop its members first: ${few([...new Set(clients.map(({ clientId }) => clientId))])}.`,
      );
    await onEach(brokers, ({ address }) =>
      this.servers.call(address, 'deleteGroup', { groupName: group, cleanOffset: true }),
    );
  }

  /** A broker that has yet to hear of the group gets it too, or the group would go on reading there. */
  async setPaused(group: string, paused: boolean): Promise<void> {
    const brokers = await this.topology.allMasters();
    const configs = await Promise.all(brokers.map((broker) => this.configOn(broker, group)));
    const any = configs.find(Boolean);
    if (!any) throw new Refusal('not_found', `There is no group "${group}".`);
    await onEach(brokers, (broker) =>
      this.save(broker, { ...(configs[brokers.indexOf(broker)] ?? any), consumeEnable: !paused }),
    );
  }

  /** From the whole list, since asking for one group creates it. */
  private async configOn({ address }: BrokerSet, group: string): Promise<GroupConfig | undefined> {
    const { subscriptionGroupTable: all } = await this.servers.read(
      address,
      'groupConfigs',
      {},
      groupConfigs,
    );
    return Object.hasOwn(all, group) ? all[group] : undefined;
  }

  /** Attributes are sent as changes, so sending none keeps them. */
  private save({ address }: BrokerSet, config: GroupConfig): Promise<unknown> {
    return this.servers.call(
      address,
      'saveGroup',
      {},
      { body: Buffer.from(JSON.stringify({ ...config, attributes: {} })) },
    );
  }
}
