import type { FindingRule, Health, Metric, Subject } from '@/lib/model/api/monitoring';

/** Anything that has a page, a health and a history. */
export interface Tracked {
  readonly subject: Subject;
  health: Health;
  /** The rule of the finding that gives it its health. */
  trouble?: FindingRule | null;
  /** A source of its figures does not answer, so they are lower bounds at best. */
  readonly outOfSight: boolean;
  figures(): Partial<Record<Metric, number | null>>;
}

/** A channel goes by `topic/channel`; neither name can hold a slash. */
export function fullName({ name, topic }: Subject): string {
  return topic === undefined ? name : `${topic}/${name}`;
}

/** Such as `channel orders/billing`. Unique within a cluster, and fit for people. */
export function subjectLabel(subject: Subject): string {
  return subject.kind === 'cluster' ? 'cluster' : `${subject.kind} ${fullName(subject)}`;
}
