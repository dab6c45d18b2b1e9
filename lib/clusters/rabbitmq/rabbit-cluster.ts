import { qualify, unqualify } from '@/lib/model/queue-names';
import { Refusal } from '@/lib/support/refusal';
import { AnswerCache } from '../answer-cache';
import type { Cluster } from '../cluster';
import { queue as queueAnswer } from './answers';
import { Channels } from './channels';
import { connectionsFacet } from './connections';
import { Exchanges } from './exchanges';
import { at, Management } from './management';
import { Publisher } from './publisher';
import { Queues } from './queues';
import { RabbitSnapshots } from './rabbit-snapshots';
import type { RabbitSettings } from './settings';
import { StreamLog } from './stream-log';
import { Tails } from './tails';

const TYPE_FRESH_MS = 2000;

export function rabbitCluster(settings: RabbitSettings): Cluster {
  const { username } = settings;
  const management = new Management(settings);
  const channels = new Channels(settings, management);
  const publisher: Publisher = new Publisher(channels, {
    username,
    hasAlarm: () => snapshots.hasAlarm,
    onQueued(queue, message) {
      snapshots.touch(qualify(queue));
      tails.noteQueued(queue, message);
    },
  });
  const exchanges = new Exchanges(management, publisher);
  const tails = new Tails(channels, exchanges);
  const snapshots = new RabbitSnapshots(management, channels, exchanges);
  const queues = new Queues(management, channels, {
    publisher,
    username,
    onChange: (queue) => snapshots.touch(queue),
  });
  const streams = new AnswerCache(TYPE_FRESH_MS, async (queue: string) => {
    const { name, vhost } = unqualify(queue);
    return (await management.get(at`queues/${vhost}/${name}`, queueAnswer)).type === 'stream';
  });
  return {
    addresses: { management: settings.urls },
    snapshot: () => snapshots.take(),
    topics: {
      async create({ name, partitions = 1, replicas = 1, config = {} }) {
        if (partitions > 1 || Object.keys(config).length > 0)
          throw new Refusal(
            'unsupported',
            'A queue has no partitions or settings. Give it arguments through /queues.',
          );
        const type = replicas > 1 ? 'quorum' : 'classic';
        await queues.create({
          ...unqualify(name),
          type,
          arguments: replicas > 1 ? { 'x-quorum-initial-group-size': replicas } : {},
        });
      },
      delete: (queue) => queues.delete(queue),
      publish: (queue, messages) => publisher.toQueue(unqualify(queue), messages),
    },
    emptying: { empty: (queue, bound) => queues.purge(queue, bound?.messages ?? null) },
    log: new StreamLog(channels, (queue) => streams.get(queue)),
    stream: tails,
    queues,
    exchanges,
    connections: connectionsFacet(management),
    async close() {
      await channels.close();
      management.close();
    },
  };
}
