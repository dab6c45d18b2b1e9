import { hasFailed } from '@/lib/model/connect';
import { counted, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { ConnectorTracker } from '../../collecting/connector-tracker';
import type { Doubt, Symptom } from './rule';

/** Longer than a rebalance of the workers, or a restart of a task. */
const UNASSIGNED_FOR_MS = 45_000;
const HALTED_FOR_MS = 30_000;

const isHalted = ({ snapshot }: ConnectorTracker): boolean => ['PAUSED', 'STOPPED'].includes(snapshot.state);
const isIdle = ({ snapshot }: ConnectorTracker): boolean =>
  snapshot.tasks.length === 0 || snapshot.tasks.some(({ state }) => state !== 'RUNNING');

/** The sink whose own state explains why this group does not move. */
export function connectorBehind(view: ClusterView, group: string): ConnectorTracker | undefined {
  for (const connector of view.connectors.values()) {
    if (
      connector.snapshot.group === group &&
      !connector.outOfSight &&
      (isHalted(connector) || isIdle(connector))
    )
      return connector;
  }
  return undefined;
}

export function* connectorTrouble(view: ClusterView): Iterable<Symptom | Doubt> {
  for (const connector of view.connectors.values()) {
    const { subject: target, snapshot } = connector;
    const backlog = connector.figures().backlog ?? 0;
    if (connector.outOfSight) yield { rule: 'connector_failed', target, doubtful: true };
    else if (hasFailed(snapshot)) yield failure(connector);
    else if (!isHalted(connector) && isIdle(connector)) {
      yield {
        rule: 'connector_failed',
        severity: 'warning',
        target,
        message: snapshot.tasks.length === 0 ? 'It has no tasks.' : 'No worker runs some of its tasks.',
        advice: 'Check that the Connect workers are up, and that the connector has something to copy.',
        holdMs: UNASSIGNED_FOR_MS,
      };
    } else if (isHalted(connector) && backlog > 0) {
      yield {
        rule: 'paused_backlog',
        severity: 'warning',
        target,
        message: `It is ${snapshot.state.toLowerCase()}, with ${counted(backlog, 'message')} waiting.`,
        advice: 'Resume the connector, or silence this if the pause is meant to last.',
        holdMs: HALTED_FOR_MS,
      };
    }
  }
}

function failure({ subject: target, snapshot, failedOn }: ConnectorTracker): Symptom {
  const { name, type, tasks, cause, topics } = snapshot;
  const failed = tasks.filter(({ state }) => state === 'FAILED').map(({ id }) => id);
  const who = failed.length === 0 ? 'The' : `${failed.length === 1 ? 'Task' : 'Tasks'} ${few(failed)} of the`;
  const where = failedOn
    ? ` on offset ${failedOn.offset} of ${failedOn.topic}, partition ${failedOn.partition}`
    : '';
  return {
    rule: 'connector_failed',
    severity: 'critical',
    target,
    topics,
    stuckOn: failedOn,
    message: `${who} ${type} connector ${name} failed${where}: ${(cause ?? 'Connect gives no cause').replace(/(?<![.…])$/, '.')}`,
    advice: failedOn
      ? 'Skip that message, or correct its converter and restart it. It keeps its offsets.'
      : 'Remove the cause, then restart the failed tasks. It goes on where it stopped.',
  };
}
