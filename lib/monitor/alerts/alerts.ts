import { randomUUID } from 'node:crypto';
import { omit } from 'es-toolkit';
import type { AlertOverview, Silence, ThresholdRule, WebhookSettings } from '@/lib/model/api/alerts';
import type { Finding } from '@/lib/model/api/monitoring';
import { Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import { toFinding } from '../diagnosis/findings';
import type { Rule } from '../diagnosis/rules/rule';
import { crossedThreshold } from '../diagnosis/rules/threshold';
import { StateFile } from '@/lib/support/state-file';
import { startHeartbeat } from './heartbeat';
import { incidentUrl } from './incident-url';
import { Incidents, type Recipient, type Review } from './incidents';
import { Outbox } from './outbox';
import { isRouted } from './routes';
import {
  type AlertSettings,
  type Deliveries,
  type Notice,
  type SavedAlerts,
  savedAlerts,
} from './saved-alerts';
import { covers, isCurrent } from './silences';
import { originOf } from './webhook';

const MAX_ENTRIES = 200;

/** Keeps the webhooks, rules and silences, and each cluster's incidents, across restarts. */
export class Alerts {
  private readonly outboxes = new Map<string, Outbox>();
  private readonly rules: Map<string, ThresholdRule>;
  private readonly incidents = new Map<string, Incidents>();
  private silences: Silence[];
  private readonly inTurn = takeTurns();
  private readonly closing = new AbortController();
  private saveTimer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly file: StateFile<SavedAlerts>,
    private readonly configured: AlertSettings,
    saved: SavedAlerts | undefined,
    private readonly onError: (error: unknown) => void,
  ) {
    const pending = new Map(Object.entries(saved?.pending ?? {}));
    const deliveries = new Map(Object.entries(saved?.deliveries ?? {}));
    for (const [name, settings] of Object.entries({ ...saved?.webhooks, ...configured.webhooks })) {
      this.openOutbox(name, settings, pending.get(name) ?? [], deliveries.get(name));
    }
    if (configured.heartbeat) startHeartbeat(configured.heartbeat, this.closing.signal, onError);
    this.rules = new Map(Object.entries({ ...saved?.rules, ...configured.rules }));
    this.silences = saved?.silences ?? [];
    for (const cluster of new Set(saved?.alerts.map((alert) => alert.cluster))) {
      const own = saved!.alerts.filter((alert) => alert.cluster === cluster);
      this.incidents.set(cluster, new Incidents(cluster, own));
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

  /** After each sample of a cluster. */
  review(cluster: string, findings: Finding[], recoveryOf: Review['recoveryOf']): void {
    if (!this.incidents.has(cluster)) this.incidents.set(cluster, new Incidents(cluster));
    const recipients = Array.from(this.outboxes, ([name, outbox]): Recipient => ({
      name,
      minSeverity: outbox.settings.minSeverity,
      covers: (finding) => isRouted(outbox.settings, cluster, finding),
      get full() {
        return outbox.full;
      },
      send: (notice) => outbox.add(this.linked(notice)),
    }));
    const isSilenced = (finding: Finding): boolean => this.isSilenced(cluster, finding);
    if (this.incidents.get(cluster)!.review({ findings, recoveryOf, isSilenced, recipients }))
      this.saveSoon();
  }

  /** What has paged and no longer shows, but has not had its all-clear. */
  unconfirmed(cluster: string): Finding[] {
    return this.incidents.get(cluster)?.unconfirmed ?? [];
  }

  /** Its alerts end without an all-clear. */
  forgetCluster(cluster: string): void {
    for (const outbox of this.outboxes.values()) outbox.release((held) => held.cluster === cluster);
    if (this.incidents.delete(cluster)) this.saveSoon();
  }

  isSilenced(cluster: string, finding: Finding): boolean {
    return this.silences.some((silence) => covers(silence, cluster, finding));
  }

  describe(): Omit<AlertOverview, 'firing' | 'silences'> & { silences: Silence[] } {
    return {
      webhooks: [...this.outboxes].map(([name, { settings, pending, deliveries }]) => ({
        name,
        fromConfig: Object.hasOwn(this.configured.webhooks, name),
        origin: originOf(settings),
        ...omit(settings, ['url', 'routingKey']),
        pending: pending.length,
        lastDeliveredAt: deliveries.lastDeliveredAt,
        lastError: deliveries.lastError,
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
        const isSame = old?.settings.url === settings?.url && old?.settings.format === settings?.format;
        if (settings)
          return this.openOutbox(
            name,
            settings,
            [...(old?.pending ?? [])],
            isSame ? old?.deliveries : undefined,
          );
        this.outboxes.delete(name);
        for (const incidents of this.incidents.values()) incidents.forgetWebhook(name);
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
    const failure = await outbox.send(
      this.linked({ status: 'test', cluster: 'test', at: finding.since, finding }),
    );
    this.saveSoon();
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
    this.closing.abort();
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

  private linked(notice: Notice): Notice {
    const { consoleUrl } = this.configured;
    return { ...notice, url: consoleUrl && incidentUrl(consoleUrl, notice) };
  }

  private openOutbox(
    name: string,
    settings: WebhookSettings,
    pending: Notice[],
    deliveries: Deliveries = { lastDeliveredAt: null, lastError: null, held: [] },
  ): void {
    this.outboxes.set(
      name,
      new Outbox(settings, pending, deliveries, (notice, failure) => {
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
      alerts: [...this.incidents.values()].flatMap((incidents) => incidents.toSaved()),
      pending: Object.fromEntries(outboxes.map(([name, { pending }]) => [name, pending])),
      deliveries: Object.fromEntries(outboxes.map(([name, { deliveries }]) => [name, deliveries])),
    };
  }
}

function withEntry<Value>(
  entries: Record<string, Value>,
  name: string,
  value: Value | null,
): Record<string, Value> {
  if (value !== null) return { ...entries, [name]: value };
  return Object.fromEntries(Object.entries(entries).filter(([other]) => other !== name));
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
