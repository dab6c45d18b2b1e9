'use client';

import { BellOff, Play, RotateCcw, RotateCw, SkipForward } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { SilenceDialog, silenceFor } from '@/components/alerts/silences';
import { StuckMessageLink } from '@/components/consumers/lag';
import { SkipButton } from '@/components/groups/skip-dialog';
import { ActionButton, DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { type OpenCluster, useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { buttonClass } from '@/components/ui/button';
import { toast } from '@/components/ui/toast';
import type { Finding, Subject } from '@/lib/model/api/monitoring';
import { splitConnectorId } from '@/lib/model/connect';

/** What can be done about a finding from where it is shown. */
export function FindingActions({ finding }: { finding: Finding }): ReactNode {
  const cluster = useCluster();
  const scope = silenceFor({ ...finding, cluster: cluster.id });
  return (
    <div className="flex flex-wrap items-center gap-1.5">
      {finding.stuckOn && <StuckMessageLink at={finding.stuckOn} />}
      {repairOf(finding, cluster)}
      <DialogButton
        small
        variant="ghost"
        name="silence.create"
        icon={BellOff}
        dialog={(props) => <SilenceDialog scope={scope} {...props} />}
      >
        Silence
      </DialogButton>
    </div>
  );
}

function repairOf({ rule, target, stuckOn }: Finding, { id: cluster, can }: OpenCluster): ReactNode {
  const page = links.subject(cluster, target);
  const nodes = links.section(cluster, 'nodes');
  switch (rule) {
    case 'consumer_stuck':
      if (target.kind === 'group') return stuckOn && <SkipButton group={target.name} at={stuckOn} />;
      return can('heldMessages') && <Go to={`${page}?tab=inFlight`}>Show what it holds</Go>;
    case 'key_blocked':
      return <Go to={`${page}?tab=blocked`}>Show what blocks it</Go>;
    case 'dead_letters_growing':
      return <DeadLetterActions target={target} />;
    case 'paused_backlog':
      return <ResumeButton target={target} />;
    case 'connector_failed':
      return <ConnectorRepair name={target.name} skips={stuckOn !== null} />;
    case 'node_down':
      return can('nodeControl') && <StartButton node={target.name} />;
    case 'partitions_offline':
    case 'below_min_isr':
    case 'under_replicated':
      return <Go to={nodes}>Show the replicas</Go>;
    case 'open_transaction':
      return can('transactions') && <Go to={links.section(cluster, 'transactions')}>Show transactions</Go>;
    case 'prefetch_held':
    case 'resource_alarm':
      return can('connections') && <Go to={links.section(cluster, 'connections')}>Show connections</Go>;
    case 'unroutable':
      return <Go to={links.section(cluster, 'exchanges')}>Show exchanges</Go>;
    default:
      return null;
  }
}

function Go({ to, children }: { to: string; children: string }): ReactNode {
  return (
    <Link href={to} prefetch={false} className={buttonClass({ small: true })}>
      {children}
    </Link>
  );
}

function StartButton({ node }: { node: string }): ReactNode {
  const cluster = useCluster().id;
  async function start(): Promise<void> {
    await api.call('node.start', { cluster, node });
    toast(`Started node ${node}. It rejoins once it has caught up.`);
  }
  return (
    <ActionButton small name="node.start" icon={Play} task={start}>
      Start the node
    </ActionButton>
  );
}

function ResumeButton({ target: { kind, name, topic = name } }: { target: Subject }): ReactNode {
  const cluster = useCluster().id;
  if (kind !== 'topic' && kind !== 'channel' && kind !== 'group' && kind !== 'connector') return null;
  const params = { cluster, topic, channel: name, group: name, ...splitConnectorId(name) };
  const resume = () => api.call(`${kind}.resume`, params).then(() => toast(`Resumed the ${kind}.`));
  return (
    <ActionButton small name={`${kind}.resume`} icon={Play} task={resume}>
      Resume the {kind}
    </ActionButton>
  );
}

function DeadLetterActions({ target }: { target: Subject }): ReactNode {
  const { id: cluster, can } = useCluster();
  const { kind, name, topic = '' } = target;
  const page = links.subject(cluster, target);
  if (kind !== 'channel' || !can('heldMessages')) return <Go to={page}>Read and replay them</Go>;
  return (
    <>
      <Go to={`${page}?tab=dead`}>Read them</Go>
      <DialogButton
        small
        name="channel.requeue"
        icon={RotateCcw}
        dialog={(props) => (
          <PreviewedDialog
            name="channel.requeue"
            call={{ cluster, topic, channel: name, body: { which: 'dead' } }}
            title={`Requeue the dead letters of ${name}`}
            submit="Requeue"
            done="Requeued the dead letters."
            {...props}
          />
        )}
      >
        Requeue the dead letters
      </DialogButton>
    </>
  );
}

function ConnectorRepair({ name, skips }: { name: string; skips: boolean }): ReactNode {
  const target = { cluster: useCluster().id, ...splitConnectorId(name) };
  async function restart(): Promise<void> {
    await api.call('connector.restart', { ...target, body: { onlyFailed: true } });
    toast(`Restarting ${target.connector}.`);
  }
  return (
    <>
      {skips && (
        <DialogButton
          small
          name="connector.skip"
          icon={SkipForward}
          dialog={(props) => (
            <PreviewedDialog
              name="connector.skip"
              call={target}
              title="Skip one message"
              submit="Skip message"
              done="Skipped the message."
              {...props}
            />
          )}
        >
          Skip the message
        </DialogButton>
      )}
      <ActionButton small name="connector.restart" icon={RotateCw} task={restart}>
        Restart the failed tasks
      </ActionButton>
    </>
  );
}
