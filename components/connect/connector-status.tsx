import type { ReactNode } from 'react';
import { useCurrentTone } from '@/components/health/health';
import { capitalise } from '@/components/ui/format';
import { Status, type Tone } from '@/components/ui/status';
import type { ConnectorRow } from '@/lib/model/api/connect';
import { hasFailed } from '@/lib/model/connect';

const TONES: Record<string, Tone> = { FAILED: 'critical', PAUSED: 'paused', STOPPED: 'paused' };

export function RunState({ state }: { state: string }): ReactNode {
  const running = useCurrentTone('ok');
  return (
    <Status tone={state === 'RUNNING' ? running : (TONES[state] ?? 'unknown')}>
      {capitalise(state.toLowerCase())}
    </Status>
  );
}

/** Connect calls a connector running even when all its tasks have failed. */
export function ConnectorStatus({ connector }: { connector: ConnectorRow }): ReactNode {
  const { state, tasks } = connector;
  if (hasFailed(connector)) return <RunState state="FAILED" />;
  if (state !== 'RUNNING') return <RunState state={state} />;
  return (
    <RunState
      state={tasks.length === 0 ? 'NO TASKS' : (tasks.find((task) => task.state !== state)?.state ?? state)}
    />
  );
}
