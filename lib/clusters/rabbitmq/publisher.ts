import { randomUUID } from 'node:crypto';
import type { NewMessage } from '@/lib/model/message';
import type { NamespacedName } from '@/lib/model/queue-names';
import { DEFAULT_EXCHANGE } from '@/lib/model/routing';
import { Refusal } from '@/lib/support/refusal';
import type { AmqpChannel, AmqpMessage, Confirm } from '@/lib/wire/amqp/channel';
import { AmqpRefusal } from '@/lib/wire/amqp/connection';
import { PartlyPublished } from '../partly-published';
import { type Channels, explained } from './channels';
import { propertiesOf } from './messages';

/** One this large may be over the server's limit. That ends the channel, and with it the confirms of any others under way. */
const SENT_ALONE_BYTES = 1024 ** 2;
const MAX_PROPERTY_BYTES = 120 * 1024;

interface PublisherOptions {
  username: string;
  /** Whether a node had an alarm when last seen. */
  hasAlarm(): boolean;
  onQueued(queue: NamespacedName, message: AmqpMessage): void;
}

/** A message counts as published only once it is both confirmed and routed. */
export class Publisher {
  constructor(
    private readonly channels: Channels,
    private readonly options: PublisherOptions,
  ) {}

  toQueue({ name, vhost }: NamespacedName, messages: NewMessage[]): Promise<null[]> {
    const gone = new Refusal('not_found', `There is no queue "${name}".`);
    return this.send(
      vhost,
      messages.map((message) => this.toAmqp(message, '', name, true)),
      gone,
    );
  }

  async toExchange({ name, vhost }: NamespacedName, messages: NewMessage[]): Promise<void> {
    const exchange = name === DEFAULT_EXCHANGE ? '' : name;
    const unroutable = new Refusal('conflict', `No binding of ${name} matches, so no queue got the message.`);
    await this.send(
      vhost,
      messages.map((message) =>
        this.toAmqp(message, exchange, Buffer.from(message.key ?? []).toString(), false),
      ),
      unroutable,
    );
  }

  /** Refuses if a publish would fail just now, by sending a message to no queue. */
  async probe(vhost: string): Promise<void> {
    const expected = new Refusal('not_found', 'It was sent to no queue.');
    await this.send(
      vhost,
      [this.toAmqp({ value: Buffer.alloc(0) }, '', `sluice.probe.${randomUUID()}`, false)],
      expected,
    ).catch((error: unknown) => {
      if (error !== expected) throw error;
    });
  }

  /** Throws a `PartlyPublished` that says exactly which were taken, if some were. */
  async send(vhost: string, messages: AmqpMessage[], unroutable: Refusal): Promise<null[]> {
    const landed: null[] = [];
    const refusals: Record<Exclude<Confirm, 'confirmed'>, Refusal> = {
      unroutable,
      rejected: new Refusal(
        'limit_reached',
        'A queue refused the message. It is probably at its length limit.',
      ),
    };
    const sendRun = async (channel: AmqpChannel, first: number, run: AmqpMessage[]): Promise<void> => {
      const outcomes = await Promise.allSettled(run.map((message) => channel.publish(message)));
      let failure: Error | undefined;
      outcomes.forEach((outcome, index) => {
        if (outcome.status === 'rejected') failure = interrupted(outcome.reason, channel);
        else if (outcome.value !== 'confirmed') failure ??= refusals[outcome.value];
        else landed[first + index] = null;
        if (landed[first + index] === null && run[index]!.exchange === '')
          this.options.onQueued({ name: run[index]!.routingKey, vhost }, run[index]!);
      });
      if (failure) throw failure;
    };
    try {
      if (this.options.hasAlarm())
        throw new Refusal('unavailable', 'A memory or disk alarm blocks all publishing. Nothing was sent.');
      await this.channels.use(vhost, 'publishing', async (channel) => {
        for (let first = 0; first < messages.length;) {
          const large = messages.findIndex(
            ({ body }, index) => index >= first && body.length >= SENT_ALONE_BYTES,
          );
          const end = large < 0 ? messages.length : Math.max(large, first + 1);
          await sendRun(channel, first, messages.slice(first, end));
          first = end;
        }
      });
    } catch (error) {
      throw landed.length > 0 ? new PartlyPublished(landed, messages.length, error as Error) : error;
    }
    return landed;
  }

  private toAmqp(message: NewMessage, exchange: string, routingKey: string, keepsKey: boolean): AmqpMessage {
    const properties = propertiesOf(message, { username: this.options.username, keepsKey });
    if (Buffer.byteLength(routingKey) > 255)
      throw new Refusal('invalid_request', 'A routing key can have 255 bytes at most.');
    if (properties.bytes.length > MAX_PROPERTY_BYTES)
      throw new Refusal('too_large', 'The headers of a message can have 120 KiB at most.');
    return { exchange, routingKey, properties, body: message.value! };
  }
}

function interrupted(error: unknown, { blocked }: AmqpChannel): Error {
  const { message } = explained(error);
  if (error instanceof AmqpRefusal && /message size/.test(message)) return new Refusal('too_large', message);
  if (error instanceof AmqpRefusal && [403, 404].includes(error.replyCode)) return explained(error);
  return new Refusal(
    'outcome_unknown',
    `${blocked ? `RabbitMQ blocks publishers: ${blocked}.` : message} What was not confirmed may still arrive.`,
  );
}
