'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { capitalise } from '@/components/ui/format';
import { Notice } from '@/components/ui/states';
import type { Finding, FindingRule, Health, Subject } from '@/lib/model/api/monitoring';
import { FindingOwners } from './owner-note';
import { FindingActions } from './finding-actions';

const SHOWN = 3;
/** A consumer's page opens with its verdict, which these would repeat. */
const VERDICT_RULES: FindingRule[] = ['consumer_stuck', 'consumer_falling_behind', 'no_consumers'];

interface Scope {
  subject: Subject;
  /** The groups that are in trouble on a topic, whose findings are the topic's too. */
  groups?: string[];
  /** What to say until a finding says it better. */
  otherwise?: ReactNode;
  /** For a group that an open transaction blocks: the topics that it reads. */
  blockedOn?: string[];
}

/** Why a subject's health is what it is. */
export function SubjectFindings({ health, ...scope }: Scope & { health: Health }): ReactNode {
  return health === 'warning' || health === 'critical' ? <Notices {...scope} /> : scope.otherwise;
}

function concerns({ target, rule }: Finding, { subject, groups, blockedOn }: Scope): boolean {
  if (blockedOn && rule === 'open_transaction') return blockedOn.includes(target.name);
  if (groups && target.kind === 'group') return groups.includes(target.name);
  if (subject.kind === 'topic' && target.kind === 'channel') return target.topic === subject.name;
  const same = target.kind === subject.kind && target.name === subject.name && target.topic === subject.topic;
  return same && !VERDICT_RULES.includes(rule);
}

function Notices(scope: Scope): ReactNode {
  const findings = useLive('finding.list', { cluster: useCluster().id }).data?.findings ?? [];
  const own = findings.filter((finding) => concerns(finding, scope));
  if (own.length === 0) return scope.otherwise;
  return own.slice(0, SHOWN).map((finding) => {
    const { id, severity, target, subject: name, message, advice, topics } = finding;
    return (
      <Notice key={id} tone={severity} action={<FindingActions finding={finding} />}>
        {target.kind !== scope.subject.kind && (
          <strong className="font-semibold">{capitalise(name)}. </strong>
        )}
        {message} <span className="text-muted">{advice}</span>
        {scope.subject.kind !== 'topic' && <FindingOwners topics={topics} />}
      </Notice>
    );
  });
}
