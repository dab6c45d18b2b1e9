import type { Finding, FindingRule, Severity } from '@/lib/model/api/monitoring';
import { rank, worstFirst } from '../diagnosis/findings';
import type { Alert, Notice } from './saved-alerts';

/** A finding that flickers is one alert. */
const CLEAR_AFTER_MS = 5000;
/** Within this time of its first page, an incident that turns critical is still the same news. */
const ESCALATE_AFTER_MS = 10 * 60_000;
const RELATED_SENT = 20;

/** A restart of a node shows these for a while. They are on the pages at once, but reach a webhook only if they last. */
const RESTART_RULES: FindingRule[] = [
  'cluster_unreachable',
  'node_down',
  'quorum_lost',
  'controller_down',
  'partitions_offline',
  'below_min_isr',
  'under_replicated',
  'incomplete_view',
];
const RESTART_MS: Record<Severity, number> = { warning: 30_000, critical: 15_000 };

export interface Recipient {
  name: string;
  minSeverity: Severity;
  /** By default it takes findings about anything. */
  covers?(finding: Finding): boolean;
  /** It takes no more pages until there is room, but still all-clears. */
  full: boolean;
  send(notice: Notice): void;
}

export interface Review {
  findings: Finding[];
  /** The words of an absent finding's all-clear, or null while nothing proves that it is over. */
  recoveryOf(finding: Finding): string | null;
  isSilenced(this: void, finding: Finding): boolean;
  recipients: Recipient[];
}

interface Member extends Required<Alert> {
  /** When it joined its incident. */
  joinedAtMs: number;
  present: boolean;
}

/**
 * One cluster's alerts. Findings that share a subject or a cause are one incident, which pages each
 * webhook once, and clears once all of them are over.
 */
export class Incidents {
  private readonly members = new Map<string, Member>();

  constructor(
    private readonly cluster: string,
    saved: Alert[] = [],
  ) {
    const nowMs = Date.now();
    for (const alert of saved) {
      const { incident = incidentOf(alert.finding), pagedAtMs = nowMs } = alert;
      const clearAtMs = nowMs + CLEAR_AFTER_MS;
      this.members.set(alert.finding.id, {
        ...alert,
        incident,
        pagedAtMs,
        clearAtMs,
        joinedAtMs: nowMs,
        present: false,
      });
    }
  }

  /** The findings that no longer show, of incidents that have paged and are not known to be over. */
  get unconfirmed(): Finding[] {
    const nowMs = Date.now();
    return [...this.byIncident()]
      .filter((incident) => hasPaged(incident) && !incident.some(({ present }) => present))
      .flatMap((incident) =>
        incident.filter(({ clearAtMs }) => clearAtMs <= nowMs).map(({ finding }) => finding),
      );
  }

  /** Gives whether there is something new to save. */
  review(review: Review): boolean {
    const nowMs = Date.now();
    let changed = this.admit(review.findings, nowMs);
    for (const incident of this.byIncident()) {
      for (const recipient of review.recipients)
        changed = this.page(incident, recipient, review, nowMs) || changed;
      changed = this.clear(incident, review, nowMs) || changed;
    }
    return changed;
  }

  /** A later webhook of this name has heard nothing. */
  forgetWebhook(name: string): void {
    for (const member of this.members.values()) member.told = member.told.filter((other) => other !== name);
  }

  toSaved(): Alert[] {
    return [...this.byIncident()]
      .filter(hasPaged)
      .flat()
      .map(({ cluster, finding, told, clearAtMs, incident, pagedAtMs }) => ({
        cluster,
        finding,
        told,
        clearAtMs,
        incident,
        pagedAtMs,
      }));
  }

  private admit(findings: Finding[], nowMs: number): boolean {
    const paged = new Set([...this.byIncident()].filter(hasPaged).map(([first]) => first!.incident));
    let changed = false;
    for (const member of this.members.values()) member.present = false;
    for (const finding of findings) {
      const known = this.members.get(finding.id);
      // A finding that outlasts its cause is still part of the same incident.
      const incident = known?.told.length
        ? known.incident
        : (finding.cause ?? known?.incident ?? incidentOf(finding));
      const isNew = incident !== known?.incident;
      changed ||= isNew && paged.has(incident);
      this.members.set(finding.id, {
        cluster: this.cluster,
        finding,
        incident,
        told: known?.told ?? [],
        pagedAtMs: known?.pagedAtMs ?? 0,
        joinedAtMs: isNew ? nowMs : known.joinedAtMs,
        clearAtMs: nowMs + CLEAR_AFTER_MS,
        present: true,
      });
    }
    return changed;
  }

  private page(incident: Member[], recipient: Recipient, { isSilenced }: Review, nowMs: number): boolean {
    const heard = incident.filter(({ told }) => told.includes(recipient.name));
    const isNews = ({ finding, told }: Member): boolean =>
      heard.every(
        (earlier) =>
          !told.includes(recipient.name) &&
          rank(finding.severity) > rank(earlier.finding.severity) &&
          nowMs - earlier.pagedAtMs >= ESCALATE_AFTER_MS,
      );
    const candidates = incident
      .filter((member) => member.present && isNews(member) && (recipient.covers?.(member.finding) ?? true))
      .filter(({ finding }) => rank(finding.severity) >= rank(recipient.minSeverity) && !isSilenced(finding));
    if (recipient.full || !candidates.some((member) => isDue(member, nowMs))) return false;
    const [lead] = candidates.sort((a, b) => worstFirst(a.finding, b.finding));
    const related = incident
      .filter((member) => member !== lead && member.present)
      .map(({ finding }) => finding);
    lead!.told.push(recipient.name);
    lead!.pagedAtMs = nowMs;
    recipient.send({
      ...this.notice('firing', lead!.finding, nowMs),
      related: related.slice(0, RELATED_SENT),
    });
    return true;
  }

  private clear(incident: Member[], review: Review, nowMs: number): boolean {
    const recoveries = new Map<Member, string>();
    for (const member of incident) {
      const words = nowMs < member.clearAtMs ? null : review.recoveryOf(member.finding);
      if (words !== null) recoveries.set(member, words);
    }
    const isPaged = hasPaged(incident);
    for (const member of incident) {
      const isOver = isPaged ? recoveries.has(member) : nowMs >= member.clearAtMs;
      if (isOver && member.told.length === 0) this.members.delete(member.finding.id);
    }
    if (!isPaged || recoveries.size < incident.length) return false;
    // An all-clear waits for the end of a silence, so that a pager still hears it.
    if (incident.some(({ told, finding }) => told.length > 0 && review.isSilenced(finding))) return false;
    for (const [{ finding, told }, message] of recoveries) {
      this.members.delete(finding.id);
      const notice = this.notice(
        'resolved',
        { ...finding, message, advice: 'Nothing needs to be done.', stuckOn: null },
        nowMs,
      );
      for (const recipient of review.recipients) if (told.includes(recipient.name)) recipient.send(notice);
    }
    return true;
  }

  private notice(status: Notice['status'], finding: Finding, nowMs: number): Notice {
    return { status, cluster: this.cluster, at: new Date(nowMs).toISOString(), finding };
  }

  private byIncident(): Iterable<Member[]> {
    const incidents = new Map<string, Member[]>();
    for (const member of this.members.values())
      (incidents.get(member.incident) ?? incidents.set(member.incident, []).get(member.incident)!).push(
        member,
      );
    return incidents.values();
  }
}

/** Findings on the whole cluster have nothing in common but that. */
function incidentOf({ id, subject, target, cause }: Finding): string {
  return cause ?? (target.kind === 'cluster' ? id : subject);
}

function hasPaged(incident: Member[]): boolean {
  return incident.some(({ told }) => told.length > 0);
}

function isDue({ finding: { rule, severity }, joinedAtMs }: Member, nowMs: number): boolean {
  return !RESTART_RULES.includes(rule) || nowMs - joinedAtMs >= RESTART_MS[severity];
}
