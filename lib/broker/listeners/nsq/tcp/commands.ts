import type { Subscription } from '@/lib/broker/engine/channels/subscription';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import { isNsqName } from '@/lib/model/names';
import { isRefusal } from '@/lib/support/refusal';
import { limits } from '../limits';
import type { NsqService } from '../service';
import type { Client } from './client';
import { wholeNumber, type CommandHandler, type PublishLine } from './command-parser';
import { errorFrame, offsetInId, OK, partitionInId, responseFrame } from './frames';
import { featuresOf } from './identify';
import { ProtocolError } from './protocol-error';

const ID_BYTES = 16;
/** What a message costs besides its body, so that tiny ones count against a client's allowance too. */
const MESSAGE_OVERHEAD_BYTES = 128;
const MAX_COUNTED_TOPICS = 100;

/** The commands that the engine can refuse. */
type EngineVerb = PublishLine['verb'] | 'SUB';

/** What each of a client's commands does. Topics are reached only through `publish` and `subscribe`. */
export class Commands implements CommandHandler {
  state: 'init' | 'subscribed' | 'closing' = 'init';
  subscription: Subscription | null = null;
  /** How many messages it has sent to each topic. */
  readonly published = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly service: NsqService,
  ) {}

  get busy(): boolean {
    return this.client.busy;
  }

  expectPublish({ verb, topic }: PublishLine): void {
    this.client.access.toPublish(verb, topic);
  }

  publish(line: PublishLine, bytes: Buffer, spans: number[]): void {
    const topic = this.service.broker.topics.get(line.topic);
    if (topic) return this.append(topic, line, bytes, spans);
    const opening = this.open(line.topic, line.verb);
    this.client.waitFor(opening.then((opened) => this.append(opened, line, bytes, spans)));
  }

  finish(bytes: Buffer, at: number): void {
    const subscription = this.subscribed('FIN');
    if (!subscription.finish(partitionInId(bytes, at), offsetInId(bytes, at))) {
      this.notInFlight('FIN', bytes.subarray(at, at + ID_BYTES));
    }
  }

  requeueAtOnce(bytes: Buffer, at: number): void {
    if (!this.subscribed('REQ').requeue(partitionInId(bytes, at), offsetInId(bytes, at), 0))
      this.notInFlight('REQ', bytes.subarray(at, at + ID_BYTES));
  }

  expect(verb: 'IDENTIFY' | 'AUTH' | 'SUB'): void {
    if (this.state !== 'init') throw wrongState(verb);
  }

  withBody(verb: 'IDENTIFY' | 'AUTH', body: Buffer): void {
    const { client } = this;
    if (verb === 'IDENTIFY') return client.identify(body);
    client.replies.send(responseFrame(client.access.logIn(body, client.identity.tls)));
  }

  simple([verb, ...args]: string[]): void {
    switch (verb) {
      case 'NOP':
        return;
      case 'SUB':
        return this.subscribe(args);
      case 'RDY':
        return this.setReady(args);
      case 'FIN':
        return this.finish(this.idIn(verb, args, 1), 0);
      case 'REQ':
        return this.requeue(args);
      case 'TOUCH':
        return this.touch(args);
      case 'CLS':
        return this.startClosing();
      default:
        throw new ProtocolError('E_INVALID', `invalid command ${verb}`);
    }
  }

  private append(
    { name, publisher }: Topic,
    { verb, delayMs }: PublishLine,
    bytes: Buffer,
    spans: number[],
  ): void {
    const count = spans.length / 2;
    let durable: Promise<unknown>;
    try {
      durable =
        delayMs > 0
          ? publisher.publish([{ value: bytes.subarray(spans[0], spans[1]), delayMs }], { fromNsq: true })
          : publisher.publishValues(bytes, spans);
    } catch (cause) {
      throw this.failure(verb, cause);
    }
    this.client.replies.acknowledge(
      durable,
      spans.at(-1)! - spans[0]! + count * MESSAGE_OVERHEAD_BYTES,
      (cause) => this.failure(verb, cause),
    );
    publisher.producers.note(this.client.identity.clientId, count);
    const before = this.published.get(name);
    if (before || this.published.size < MAX_COUNTED_TOPICS) this.published.set(name, (before ?? 0) + count);
  }

  private subscribe([topic, channel]: string[]): void {
    this.expect('SUB');
    if (this.client.identity.heartbeatIntervalMs === null)
      throw new ProtocolError('E_INVALID', 'cannot SUB with heartbeats disabled');
    if (topic === undefined || channel === undefined)
      throw new ProtocolError('E_INVALID', 'SUB insufficient number of parameters');
    if (!isNsqName(topic))
      throw new ProtocolError('E_BAD_TOPIC', `SUB topic name ${JSON.stringify(topic)} is not valid`);
    if (!isNsqName(channel))
      throw new ProtocolError('E_BAD_CHANNEL', `SUB channel name ${JSON.stringify(channel)} is not valid`);
    this.client.access.toSubscribe(topic, channel, this.service.find(topic) !== undefined);
    this.client.waitFor(this.open(topic, 'SUB').then((opened) => this.join(opened, channel)));
  }

  private async join(topic: Topic, channel: string): Promise<void> {
    const { identity, address, connectedAtMs, deliveries, transport, replies } = this.client;
    if (!transport.isOpen) return;
    const { clientId: id, hostname, userAgent } = identity;
    try {
      this.subscription = (await topic.channels.ensure(channel)).subscribe(deliveries, {
        client: { id, hostname, userAgent, address, connectedAtMs, features: featuresOf(identity) },
        timeoutMs: identity.messageTimeoutMs,
        maxTimeoutMs: limits.messageTimeoutMs,
        samplePercent: identity.sampleRate,
      });
      this.state = 'subscribed';
    } catch (cause) {
      throw this.failure('SUB', cause);
    }
    // The client may have left while its channel was created.
    if (transport.isOpen) replies.send(OK);
    else this.subscription.close();
  }

  private setReady([word = '1']: string[]): void {
    if (this.state === 'closing') return;
    const subscription = this.subscribed('RDY');
    const count = wholeNumber(word, 'RDY could not parse count');
    if (count > limits.readyCount)
      throw new ProtocolError('E_INVALID', `RDY count ${count} out of range 0-${limits.readyCount}`);
    subscription.setReady(count);
  }

  private requeue(args: string[]): void {
    const id = this.idIn('REQ', args, 2);
    const delayMs = Math.min(wholeNumber(args[1]!, 'REQ could not parse timeout'), limits.delayMs);
    if (!this.subscription!.requeue(partitionInId(id, 0), offsetInId(id, 0), delayMs))
      this.notInFlight('REQ', id);
  }

  private touch(args: string[]): void {
    const id = this.idIn('TOUCH', args, 1);
    if (!this.subscription!.touch(partitionInId(id, 0), offsetInId(id, 0))) this.notInFlight('TOUCH', id);
  }

  private startClosing(): void {
    if (this.state !== 'subscribed') throw wrongState('CLS');
    this.state = 'closing';
    this.subscription!.setReady(0);
    this.client.replies.send(responseFrame('CLOSE_WAIT'));
  }

  private open(topic: string, verb: EngineVerb): Promise<Topic> {
    return this.service.openTopic(topic).catch((cause: unknown) => Promise.reject(this.failure(verb, cause)));
  }

  /** Turns the engine's refusal into the fatal error of a command. */
  private failure(verb: EngineVerb, cause: unknown): ProtocolError {
    if (!isRefusal(cause)) this.service.shared.log.error(cause);
    const reason = isRefusal(cause) ? cause.message : 'internal error';
    return new ProtocolError(`E_${verb}_FAILED`, `${verb} failed ${reason}`);
  }

  private subscribed(verb: string): Subscription {
    if (!this.subscription) throw wrongState(verb);
    return this.subscription;
  }

  private idIn(verb: string, args: string[], leastArgs: number): Buffer {
    this.subscribed(verb);
    if (args.length < leastArgs)
      throw new ProtocolError('E_INVALID', `${verb} insufficient number of params`);
    if (args[0]!.length !== ID_BYTES) throw new ProtocolError('E_INVALID', 'invalid message ID');
    return Buffer.from(args[0]!, 'latin1');
  }

  /** The only error that leaves the connection open. */
  private notInFlight(verb: string, id: Buffer): void {
    this.client.replies.send(errorFrame(`E_${verb}_FAILED ${verb} ${id.toString()} failed ID not in flight`));
  }
}

function wrongState(verb: string): ProtocolError {
  return new ProtocolError('E_INVALID', `cannot ${verb} in current state`);
}
