import type { ReactNode } from 'react';
import { formatDuration } from '@/components/ui/format';
import { Status } from '@/components/ui/status';
import type { IncidentRow } from '@/lib/model/api/incidents';

export function IncidentState({ incident: { finding, since, until } }: { incident: IncidentRow }): ReactNode {
  if (until === null) return <Status tone={finding.severity}>Open, {finding.severity}</Status>;
  return <Status tone="ok">Lasted {formatDuration(Date.parse(until) - Date.parse(since))}</Status>;
}
