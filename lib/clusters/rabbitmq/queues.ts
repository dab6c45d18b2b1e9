import { z } from 'zod';
import { type NamespacedName, qualify, unqualify } from '@/lib/model/queue-names';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import type { Loan, NewQueue, QueueDescription, QueuesFacet } from '../queue-facets';
import * as answers from './answers';
import type { Channels } from './channels';
import { RabbitLoan } from './loans';
import { at, type Management } from './management';
import type { Publisher } from './publisher';
import { deliveryLimitOf } from './queue-settings';

interface QueuesOptions {
  publisher: Publisher;
  username: string;
  onChange(queue: string): void;
}

export class Queues implements QueuesFacet {
  constructor(
    private readonly management: Management,
    private readonly channels: Channels,
    private readonly options: QueuesOptions,
  ) {}

  async vhosts(): Promise<string[]> {
    return (await this.management.get('vhosts?columns=name', z.array(answers.vhost))).map(({ name }) => name);
  }

  /** Declaring a queue that exists would succeed, and say nothing. */
  async create({ name, vhost, type, arguments: settings }: NewQueue): Promise<void> {
    if (await this.find({ name, vhost }))
      throw new Refusal('already_exists', `There is already a queue ${name}.`);
    const body = { durable: true, arguments: { ...settings, 'x-queue-type': type } };
    await this.management.change({ method: 'PUT', path: at`queues/${vhost}/${name}`, body });
    this.options.onChange(qualify({ name, vhost }));
  }

  async delete(queue: string): Promise<void> {
    const { name, vhost } = unqualify(queue);
    await this.management.change({ method: 'DELETE', path: at`queues/${vhost}/${name}` });
    this.options.onChange(queue);
  }

  /** Drops what is ready. If that is more than `most`, it drops that many from the head. */
  async purge(queue: string, most: number | null): Promise<void> {
    const { name, vhost } = unqualify(queue);
    const { ready, closedBecause } = await this.describe(queue);
    if (most === null || (ready !== null && ready <= most && closedBecause !== null)) {
      await this.channels.use(vhost, 'reading', (channel) => channel.purge(name));
      return this.options.onChange(queue);
    }
    if (closedBecause)
      throw new Refusal(
        'conflict',
        `More messages have arrived since the preview, so nothing was done. ${closedBecause}`,
      );
    const loan = await this.borrow(queue);
    try {
      for (
        let left = most, taken;
        left > 0 && (taken = await loan.take(left)).length > 0;
        left -= taken.length
      )
        await loan.remove(taken);
    } finally {
      await loan.end();
    }
  }

  async describe(qualified: string): Promise<QueueDescription> {
    const { name, vhost } = unqualify(qualified);
    const [queue, { rabbitmq_version: version }] = await Promise.all([
      this.find({ name, vhost }),
      this.management.get('overview', answers.overview),
    ]);
    if (!queue) throw new Refusal('not_found', `There is no queue "${name}".`);
    const limit = deliveryLimitOf(queue, version);
    const isCountable =
      queue.type !== 'stream' && !queue.exclusive && !['down', 'minority'].includes(queue.state ?? '');
    // A user who may only watch is refused, and then the server's own count stands.
    const counted = isCountable
      ? await this.channels
          .use(vhost, 'reading', (channel) => channel.countReady(name))
          .catch(() => undefined)
      : undefined;
    return {
      arguments: queue.arguments,
      policy: queue.policy ?? null,
      policySettings: queue.effective_policy_definition,
      ready: counted ?? queue.messages_ready ?? null,
      closedBecause: whyClosed(queue),
      returnRisk:
        limit === null
          ? null
          : `This quorum queue drops a message that comes back more than ${limit} times. Each look counts, as do its consumers’ failures, so any look may be the last.`,
    };
  }

  async borrow(queue: string, { rotates } = { rotates: false }): Promise<Loan> {
    const named = unqualify(queue);
    const { publisher, username } = this.options;
    const isQuorum = (await this.find(named))?.type === 'quorum';
    if (rotates) await publisher.probe(named.vhost);
    const channel = await this.channels.open(named.vhost, 'borrowing');
    return new RabbitLoan(channel, named, {
      publisher,
      username,
      isQuorum,
      onEnd: () => this.options.onChange(queue),
    });
  }

  private find({ name, vhost }: NamespacedName): Promise<answers.QueueAnswer | null> {
    return this.management.get(at`queues/${vhost}/${name}`, answers.queue).catch((error: unknown) => {
      if (isRefusal(error) && error.code === 'not_found') return null;
      throw error;
    });
  }
}

function whyClosed({ type, exclusive, arguments: settings }: answers.QueueAnswer): string | null {
  if (type === 'stream') return 'A stream keeps its messages, so browse or search it instead.';
  if (exclusive) return 'It is exclusive to the connection that declared it.';
  return type === 'quorum' && settings['x-single-active-consumer'] === true
    ? 'A quorum queue with a single active consumer gives messages to that consumer alone.'
    : null;
}
