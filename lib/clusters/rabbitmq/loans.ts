import type { NamespacedName } from '@/lib/model/queue-names';
import { Refusal } from '@/lib/support/refusal';
import type { AmqpChannel, Delivery } from '@/lib/wire/amqp/channel';
import { Properties } from '@/lib/wire/amqp/properties';
import { PartlyPublished } from '../partly-published';
import type { BorrowedMessage, Loan } from '../queue-facets';
import { explained } from './channels';
import { deathOf, forResending, toStreamed } from './messages';
import type { Publisher } from './publisher';

const MAX_TAKEN_BYTES = 8 * 1024 ** 2;
/**
 * With 32 commands on their way to a quorum queue, a channel keeps further acknowledgements to itself, and
 * forgets them when it closes. Each `get` waits for those before it, so small batches never get that far.
 */
const MAX_ASKED_AT_ONCE = { quorum: 25, other: 250 };

interface LoanOptions {
  publisher: Publisher;
  username: string;
  isQuorum: boolean;
  onEnd(): void;
}

/**
 * Messages are fetched with `basic.get`. A consumer would be sent more than it asked for, and would take an
 * auto-delete queue with it when it left.
 */
export class RabbitLoan implements Loan {
  private largest = 0;

  constructor(
    private readonly channel: AmqpChannel,
    private readonly queue: NamespacedName,
    private readonly options: LoanOptions,
  ) {}

  async take(most: number): Promise<BorrowedMessage[]> {
    // The first shows how large they are.
    const fitting = this.largest === 0 ? 1 : Math.ceil(MAX_TAKEN_BYTES / this.largest);
    const asked = Array.from(
      { length: Math.min(most, fitting, MAX_ASKED_AT_ONCE[this.options.isQuorum ? 'quorum' : 'other']) },
      () => this.channel.get(this.queue.name),
    );
    const deliveries = await Promise.all(asked).catch((error: unknown) => Promise.reject(explained(error)));
    return deliveries.filter((delivery) => delivery !== null).map((delivery) => this.borrowed(delivery));
  }

  async remove(messages: BorrowedMessage[]): Promise<void> {
    if (messages.length === 0) return;
    for (const { offset } of messages) this.channel.acknowledge({ tag: BigInt(offset + 1) });
    await this.channel.caughtUp().catch((error: unknown) => Promise.reject(explained(error)));
  }

  async rotate(messages: BorrowedMessage[]): Promise<void> {
    if (messages.length === 0) return;
    const { name, vhost } = this.queue;
    const copies = messages.map(({ native, value }) => {
      const properties = forResending(new Properties(Buffer.from(native!)), this.options.username);
      return { exchange: '', routingKey: name, body: value!, properties };
    });
    try {
      await this.options.publisher.send(
        vhost,
        copies,
        new Refusal('not_found', `There is no queue "${name}".`),
      );
    } catch (error) {
      if (error instanceof PartlyPublished)
        await this.remove(messages.filter((_, index) => error.landed[index] === null));
      throw error;
    }
    await this.remove(messages);
  }

  async end(): Promise<void> {
    await this.channel.connection.close();
    this.options.onEnd();
  }

  private borrowed(delivery: Delivery): BorrowedMessage {
    const { tag, properties, body } = delivery;
    this.largest = Math.max(this.largest, body.length + 1);
    return {
      ...toStreamed(delivery),
      partition: 0,
      offset: Number(tag) - 1,
      native: properties.bytes,
      death: deathOf(properties, this.queue.vhost),
    };
  }
}
