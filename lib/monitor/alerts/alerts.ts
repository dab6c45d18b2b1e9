import { randomUUID } from 'node:crypto';
import type { AlertOverview, Silence, ThresholdRule, WebhookSettings } from '@/lib/model/api/alerts';
import type { Finding } from '@/lib/model/api/monitoring';
import { matchesPattern } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import { rank, toFinding } from '../diagnosis/findings';
import type { Rule } from '../diagnosis/rules/rule';
import { crossedThreshold } from '../diagnosis/rules/threshold';
import { StateFile } from '@/lib/support/state-file';
import { Outbox } from './outbox';
import { type Alert, type AlertSettings, type Notice, type SavedAlerts, savedAlerts } from './saved-alerts';

/** A finding that flickers is one alert. */
const CLEAR_AFTER_MS = 5000;
/** After a restart, the rules need this long to see again what they saw before. */
const WARM_UP_MS = 180_000;
const MAX_ENTRIES = 200;

/** Tells webhooks of each finding, once when it fires and once when it clears, across restarts. */
export class Alerts {
  private readonly outboxes = new Map<string, Outbox>();
  private readonly rules: Map<string, ThresholdRule>;
  private readonly alerts = new Map<string, Alert>();
  private silences: Silence[];
  private readonly inTurn = takeTurns();
  private saveTimer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly file: StateFile<SavedAlerts>,
    private readonly configured: AlertSettings,
    saved: SavedAlerts | undefined,
    private readonly onError: (error: unknown) => void,
  ) {
    const pending = new Map(Object.entries(saved?.pending ?? {}));
    for (const [name, settings] of Object.entries({ ...saved?.webhooks, ...configured.webhooks })) {
      this.openOutbox(name, settings, pending.get(name) ?? []);
    }
    this.rules = new Map(Object.entries({ ...saved?.rules, ...configured.rules }));
    this.silences = saved?.silences ?? [];
    const longestHoldMs = Math.max(0, ...[...this.rules.values()].map((rule) => rule.forSeconds * 1000));
    for (const alert of saved?.alerts ?? []) {
      const holdMs = alert.finding.rule === 'threshold' ? longestHoldMs : 0;
      this.alerts.set(keyOf(alert), { ...alert, clearAtMs: Date.now() + WARM_UP_MS + holdMs });
    }
  }

  static async open(
    path: string,
    configured: AlertSettings,
    onError: (error: unknown) => void,
  ): Promise<Alerts> {
    const file = new StateFile(path, { shape: savedAlerts });
    return new Alerts(file, configured, await file.load(), onError);
  }

  rulesFor(cluster: string): Rule[] {
    return [...this.rules]
      .filter(([, rule]) => (rule.cluster ?? cluster) === cluster)
      .map(
        ([name, rule]): Rule =>
          (view) =>
            crossedThreshold(view, name, rule),
      );
  }

  /** Nothing clears on a subject that is out of sight. */
  review(cluster: string, findings: Finding[], isBlindTo: (subject: string) => boolean): void {
    const nowMs = Date.now();
    const at = new Date(nowMs).toISOString();
    for (const finding of findings) {
      const key = keyOf({ cluster, finding });
      const told = this.alerts.get(key)?.told ?? [];
      this.alerts.set(key, { cluster, finding, told, clearAtMs: nowMs + CLEAR_AFTER_MS });
      if (this.isSilenced(cluster, finding)) continue;
      for (const [name, outbox] of this.outboxes) {
        if (told.includes(name) || rank(finding.severity) < rank(outbox.settings.minSeverity)) continue;
        // It is told at a later review, once there is room.
        if (outbox.full) continue;
        told.push(name);
        outbox.add({ status: 'firing', cluster, at, finding });
        this.saveSoon();
      }
    }
    for (const [key, { cluster: owner, finding, told, clearAtMs }] of this.alerts) {
      if (owner !== cluster || nowMs < clearAtMs || isBlindTo(finding.subject)) continue;
      this.alerts.delete(key);
      for (const name of told) this.outboxes.get(name)?.add({ status: 'resolved', cluster, at, finding });
      if (told.length > 0) this.saveSoon();
    }
  }

  /** Ends the alerts of a cluster that is no longer watched. Nobody saw them clear, so no all-clear is sent. */
  forgetCluster(cluster: string): void {
    for (const [key, alert] of this.alerts) if (alert.cluster === cluster) this.alerts.delete(key);
    this.saveSoon();
  }

  isSilenced(cluster: string, finding: Finding): boolean {
    return this.silences.some(
      (silence) =>
        isCurrent(silence) &&
        (silence.cluster ?? cluster) === cluster &&
        (silence.rule ?? finding.rule) === finding.rule &&
        matchesPattern(silence.subject ?? '*', finding.subject),
    );
  }

  describe(): Omit<AlertOverview, 'firing'> {
    return {
      webhooks: [...this.outboxes].map(([name, { settings, pending, lastDeliveredAt, lastError }]) => ({
        name,
        fromConfig: Object.hasOwn(this.configured.webhooks, name),
        origin: new URL(settings.url).origin,
        format: settings.format,
        minSeverity: settings.minSeverity,
        pending: pending.length,
        lastDeliveredAt,
        lastError,
      })),
      rules: [...this.rules].map(([name, rule]) => ({
        ...rule,
        name,
        fromConfig: Object.hasOwn(this.configured.rules, name),
      })),
      silences: this.silences.filter(isCurrent),
    };
  }

  /** Null removes it. */
  setWebhook(name: string, settings: WebhookSettings | null): Promise<void> {
    return this.edit(
      ({ webhooks }) => {
        checkEditable('webhook', name, this.configured.webhooks, this.outboxes, settings);
        return { webhooks: withEntry(webhooks, name, settings) };
      },
      () => {
        const old = this.outboxes.get(name);
        old?.close();
        if (settings) return this.openOutbox(name, settings, [...(old?.pending ?? [])]);
        this.outboxes.delete(name);
        // A later webhook of this name has heard nothing.
        for (const alert of this.alerts.values()) alert.told = alert.told.filter((other) => other !== name);
        this.saveSoon();
      },
    );
  }

  /** Null removes it. */
  setRule(name: string, rule: ThresholdRule | null): Promise<void> {
    return this.edit(
      ({ rules }) => {
        checkEditable('rule', name, this.configured.rules, this.rules, rule);
        return { rules: withEntry(rules, name, rule) };
      },
      () => (rule ? this.rules.set(name, rule) : this.rules.delete(name)),
    );
  }

  /** Gives why it failed, or null. */
  async test(name: string): Promise<string | null> {
    const outbox = this.outboxes.get(name);
    if (!outbox) throw new Refusal('not_found', `There is no webhook named "${name}".`);
    const finding = toFinding(
      {
        rule: 'threshold',
        severity: 'warning',
        target: { kind: 'cluster', name: '' },
        message: 'This is a test from Sluice.',
        advice: 'Nothing is wrong.',
      },
      Date.now(),
    );
    const failure = await outbox.send({ status: 'test', cluster: 'test', at: finding.since, finding });
    return failure?.reason ?? null;
  }

  async addSilence(scope: Omit<Silence, 'id'>): Promise<Silence> {
    const silence = { ...scope, id: randomUUID() };
    await this.editSilences((silences) => {
      const current = silences.filter(isCurrent);
      if (current.length >= MAX_ENTRIES)
        throw new Refusal('limit_reached', `There are already ${MAX_ENTRIES} silences. End one first.`);
      return [...current, silence];
    });
    return silence;
  }

  removeSilence(id: string): Promise<void> {
    return this.editSilences((silences) => {
      if (!silences.some((silence) => silence.id === id))
        throw new Refusal('not_found', 'There is no such silence.');
      return silences.filter((silence) => silence.id !== id);
    });
  }

  close(): Promise<void> {
    for (const outbox of this.outboxes.values()) outbox.close();
    return this.save();
  }

  /** An edit counts only once it is on disk. `plan` gives what changes in the file, or refuses by throwing. */
  private edit(
    plan: (saved: SavedAlerts) => Partial<SavedAlerts>,
    apply: (saved: SavedAlerts) => void,
  ): Promise<void> {
    return this.inTurn(async () => {
      const before = this.toSaved();
      const after = { ...before, ...plan(before) };
      await this.file.save(after);
      apply(after);
    });
  }

  private editSilences(change: (silences: Silence[]) => Silence[]): Promise<void> {
    return this.edit(
      ({ silences }) => ({ silences: change(silences) }),
      ({ silences }) => (this.silences = silences),
    );
  }

  private openOutbox(name: string, settings: WebhookSettings, pending: Notice[]): void {
    this.outboxes.set(
      name,
      new Outbox(settings, pending, (notice, failure) => {
        this.saveSoon();
        if (failure === null) return;
        const what = `"${notice.status}" for ${notice.finding.subject} on ${notice.cluster}`;
        this.onError(new Refusal('unavailable', `The webhook "${name}" was never told ${what}. ${failure}`));
      }),
    );
  }

  /** A thousand findings that fire together share one write. */
  private saveSoon(): void {
    this.saveTimer ??= setTimeout(() => void this.save().catch(this.onError), 50);
  }

  private save(): Promise<void> {
    return this.inTurn(() => {
      clearTimeout(this.saveTimer);
      this.saveTimer = undefined;
      return this.file.save(this.toSaved());
    });
  }

  private toSaved(): SavedAlerts {
    const outboxes = [...this.outboxes];
    const own = outboxes.filter(([name]) => !Object.hasOwn(this.configured.webhooks, name));
    return {
      webhooks: Object.fromEntries(own.map(([name, { settings }]) => [name, settings])),
      rules: Object.fromEntries(
        [...this.rules].filter(([name]) => !Object.hasOwn(this.configured.rules, name)),
      ),
      silences: this.silences,
      alerts: [...this.alerts.values()].filter(({ told }) => told.length > 0),
      pending: Object.fromEntries(outboxes.map(([name, { pending }]) => [name, pending])),
    };
  }
}

function keyOf({ cluster, finding }: Pick<Alert, 'cluster' | 'finding'>): string {
  return `${cluster} ${finding.id}`;
}

function withEntry<Value>(
  entries: Record<string, Value>,
  name: string,
  value: Value | null,
): Record<string, Value> {
  if (value !== null) return { ...entries, [name]: value };
  return Object.fromEntries(Object.entries(entries).filter(([other]) => other !== name));
}

function isCurrent({ until }: Silence): boolean {
  return Date.parse(until) > Date.now();
}

function checkEditable(
  noun: string,
  name: string,
  configured: object,
  all: Map<string, unknown>,
  value: unknown,
): void {
  if (Object.hasOwn(configured, name))
    throw new Refusal(
      'conflict',
      `The ${noun} "${name}" comes from the configuration file. Change it there.`,
    );
  if (all.has(name)) return;
  if (value === null) throw new Refusal('not_found', `There is no ${noun} named "${name}".`);
  if (all.size >= MAX_ENTRIES)
    throw new Refusal('limit_reached', `There are already ${MAX_ENTRIES} ${noun}s. Remove one first.`);
}
