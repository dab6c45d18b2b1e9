import type { LogFacet } from '@/lib/clusters/cluster';
import type { ExportFormat, Message, MessageFilter } from '@/lib/model/api/messages';
import type { Bytes } from '@/lib/model/api/values';
import type { HeldMessage } from '@/lib/model/channel';
import type { FormatSettings } from '@/lib/model/formats';
import { allows, type Grant, unmaskingOf } from '@/lib/model/grants';
import type { MessagePosition, NewMessage, StoredMessage } from '@/lib/model/message';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { toBytesJson, withoutSplitCharacter } from './bytes';
import { isFiltered } from './filters/failure';
import type { Masking } from './masking/mask';
import { pack, unpack } from './scans/packed-messages';
import type { ReadOptions, RunTask, TaskArguments, TaskResult, Tasks } from './tasks';

/** Who is asking. */
export interface Asker {
  user: string;
  grants: readonly Grant[];
}

/** What is known of a topic without reading it. */
export interface TopicOutline {
  /** Offline ones too. */
  partitions: number[];
  bytesPerMessage: number | null;
  /** By partition. Undefined if no such group reads the topic. */
  commitsOf(group: string): Map<number, number | null> | undefined;
  /** Null if the channel has finished all, and undefined if there is no such channel. */
  oldestUnfinishedOf(channel: string): (MessagePosition & { timestampMs: number }) | null | undefined;
}

export interface MessageSource {
  cluster: string;
  topic: string;
  formats: FormatSettings;
  /** Asked for each task, so that a new rule holds for a tail that is open. */
  masking?(): Masking | undefined;
  /** Each of these two refuses if the cluster has no log, or no such topic. */
  log(): LogFacet;
  outline(): TopicOutline;
}

export interface ReadRequest {
  asker: Asker;
  source: MessageSource;
  filter: MessageFilter;
  /** Scans have workers of their own, so that a page or a tail never waits behind one. */
  workers: Record<'quick' | 'bulk', RunTask>;
  lane: 'quick' | 'bulk';
  /** Takes the place of the source's, whoever asks. */
  masking?: Masking;
}

/**
 * The one door by which a topic's payloads leave: to a page, a tail, a file or another topic. It opens
 * only for someone who may read them, and every task that looks into a message runs with its `options`,
 * masks included. A `StoredMessage` is never masked, and so must only leave through one of these methods.
 */
export class TopicReader {
  private readonly isExempt: boolean;

  constructor(private readonly request: ReadRequest) {
    const { asker, source, filter } = request;
    if (!allows(asker.grants, 'reader', source))
      throw new Refusal('forbidden', `This needs the reader role on the topic ${source.topic}.`);
    const unmasking = unmaskingOf(asker.grants, source);
    if (filter.unmask && unmasking === 'never' && source.masking?.())
      throw new Refusal('forbidden', `This needs the right to unmask the topic ${source.topic}.`);
    this.isExempt = unmasking === 'always' || (unmasking === 'withReason' && Boolean(filter.unmask));
  }

  private get options(): ReadOptions {
    const { source, filter, masking = this.isExempt ? undefined : source.masking?.() } = this.request;
    return { formats: source.formats, topic: source.topic, filter, masking };
  }

  get isMasked(): boolean {
    return this.options.masking !== undefined;
  }

  /** To try a rule out. */
  maskedBy(masking: Masking | undefined): TopicReader {
    return new TopicReader({ ...this.request, masking });
  }

  get topic(): string {
    return this.request.source.topic;
  }

  get filter(): MessageFilter {
    return this.request.filter;
  }

  get log(): LogFacet {
    return this.request.source.log();
  }

  get isBulk(): boolean {
    return this.request.lane === 'bulk';
  }

  outline(): TopicOutline {
    return this.request.source.outline();
  }

  /** The same topic and decoder, for a quick look at any of its messages. */
  unfiltered(): TopicReader {
    const { decoder, unmask } = this.filter;
    return new TopicReader({ ...this.request, filter: { decoder, unmask }, lane: 'quick' });
  }

  run<Name extends keyof Tasks>(name: Name, ...args: TaskArguments<Name>): Promise<TaskResult<Name>> {
    return this.request.workers[this.request.lane](name, this.options, ...args);
  }

  /** Refuses a filter or a decoder that makes no sense, before anything is read. */
  async checkFilter(): Promise<void> {
    if (isFiltered(this.filter) || this.filter.decoder) await this.run('check');
  }

  /** For people and programs to look at. If decoding runs wild, the bytes are shown with the reason. */
  async show(messages: StoredMessage[], maxValueBytes?: number): Promise<Message[]> {
    if (messages.length === 0) return [];
    const packed = pack(messages);
    try {
      return await this.run('present', packed, maxValueBytes);
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'too_large') throw error;
      const asText = new TopicReader({
        ...this.request,
        filter: { decoder: 'text', unmask: this.filter.unmask },
      });
      const raw = await asText.run('present', packed, maxValueBytes);
      return raw.map((message) => ({ ...message, decoded: { ...message.decoded, problem: error.message } }));
    }
  }

  /** A channel keeps only the start of a value that it holds. */
  async showHeld(held: HeldMessage[]): Promise<{ key: Bytes; value: Bytes }[]> {
    const starts = held.map(({ partition, offset, key, value, valueBytes }) => {
      const isCut = value !== null && value.length < (valueBytes ?? 0);
      const start = isCut ? withoutSplitCharacter(value) : value;
      return { partition, offset, key, value: start, timestampMs: 0, headers: [] };
    });
    return (await this.masked(starts)).map(({ key, value }) => ({
      key: toBytesJson(key),
      value: toBytesJson(value),
    }));
  }

  /** As rows of a file. */
  render(messages: StoredMessage[], format: ExportFormat): Promise<Uint8Array> {
    return this.run('render', pack(messages), format);
  }

  private async masked(messages: StoredMessage[]): Promise<StoredMessage[]> {
    return this.isMasked ? [...unpack(await this.run('mask', pack(messages)))] : messages;
  }

  /** To be published elsewhere. Only a destination that is masked alike gets the bytes that a mask hides. */
  async forward(
    messages: StoredMessage[],
    keep: { keepPartitions: boolean; keepTimestamps: boolean },
    isMaskedAlike = false,
  ): Promise<NewMessage[]> {
    const leaving = isMaskedAlike ? messages : await this.masked(messages);
    return leaving.map(({ key, value, headers, partition, timestampMs }) => ({
      key,
      value,
      headers,
      partition: keep.keepPartitions ? partition : undefined,
      timestampMs: keep.keepTimestamps ? timestampMs : undefined,
    }));
  }
}
