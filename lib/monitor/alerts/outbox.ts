import { setTimeout as sleep } from 'node:timers/promises';
import type { WebhookSettings } from '@/lib/model/api/alerts';
import type { Failure } from './receivers/http';
import type { Deliveries, Notice } from './saved-alerts';
import { deliver } from './webhook';

const MAX_PENDING = 1000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;
const REPEAT_MS = 60_000;
const GIVE_UP_MS = 24 * 3_600_000;

const isSameAlert = (a: Notice, b: Notice): boolean =>
  a.cluster === b.cluster && a.finding.id === b.finding.id;

/** Sends one webhook its notices in order, so that a clear never overtakes its alert. */
export class Outbox {
  private readonly repeater: NodeJS.Timeout;
  private sending = false;
  private readonly closing = new AbortController();

  constructor(
    readonly settings: WebhookSettings,
    readonly pending: Notice[],
    readonly deliveries: Deliveries,
    /** With why it was given up, or null if it was delivered. */
    private readonly onDone: (notice: Notice, failure: string | null) => void,
  ) {
    this.repeater = setInterval(() => this.repeat(), REPEAT_MS).unref();
    void this.drain();
  }

  /** It takes no more alerts then, but still their clears, of which there can be only so many. */
  get full(): boolean {
    return this.pending.length >= MAX_PENDING;
  }

  add(notice: Notice): void {
    this.pending.push(notice);
    void this.drain();
  }

  async send(notice: Notice): Promise<Failure | null> {
    const { deliveries, settings } = this;
    const held = deliveries.held.find((other) => isSameAlert(other, notice));
    // An alert's labels must not change, or its all-clear would be about another.
    const { severity, topics } = (held ?? notice).finding;
    const sent = { ...notice, finding: { ...notice.finding, severity, topics } };
    const failure = await deliver(settings, sent, this.closing.signal);
    if (failure && this.closing.signal.aborted) return failure;
    deliveries.lastError = failure?.reason ?? null;
    if (!failure && notice !== held) deliveries.lastDeliveredAt = new Date().toISOString();
    if (notice.status === 'firing' && settings.format === 'alertmanager' && !held)
      deliveries.held.push(notice);
    return failure;
  }

  /** Stops repeating these alerts. */
  release(isOver: (held: Notice) => boolean): void {
    this.deliveries.held = this.deliveries.held.filter((held) => !isOver(held));
  }

  close(): void {
    clearInterval(this.repeater);
    this.closing.abort();
  }

  /** Only with nothing pending, so that no repeat comes after its all-clear. */
  private repeat(): void {
    if (this.pending.length > 0) return;
    this.pending.push(...this.deliveries.held);
    void this.drain();
  }

  private async drain(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    const { signal } = this.closing;
    let retryMs = FIRST_RETRY_MS;
    while (this.pending[0] && !signal.aborted) {
      const notice = this.pending[0];
      const failure = await this.send(notice);
      if (signal.aborted && failure) break;
      if (!failure || failure.final || Date.now() - Date.parse(notice.at) > GIVE_UP_MS) {
        this.pending.shift();
        if (notice.status === 'resolved') this.release((held) => isSameAlert(held, notice));
        this.onDone(notice, failure?.reason ?? null);
        retryMs = FIRST_RETRY_MS;
      } else {
        await sleep(retryMs, undefined, { signal }).catch(() => undefined);
        retryMs = Math.min(LONGEST_RETRY_MS, retryMs * 2);
      }
    }
    this.sending = false;
  }
}
