'use client';

import { Archive, Play, Snail, Square } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ActionButton, DialogButton, Previewed, useAction, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import { Confirmation, PREVIEW_EVERY_MS } from '@/components/actions/confirmation';
import { Button } from '@/components/ui/button';
import { useDialog, type Closable } from '@/components/ui/dialog';
import { Field, NumberInput } from '@/components/ui/field';
import { formatExact } from '@/components/ui/format';
import { Properties } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import type { NodeRow, StopPreview } from '@/lib/model/api/nodes';

const NAMED = 6;

export function NodeSwitch({ node, small }: { node: NodeRow; small?: boolean }): ReactNode {
  const target = { cluster: useCluster().id, node: node.id };
  const [dialog, open] = useDialog();
  const { run, pending } = useAction();
  const isLast = useCluster().totals?.nodesUp === 1 && node.up;
  const refusal =
    useRefusals()(node.up ? 'node.stop' : 'node.start') ??
    (isLast && 'The last running node cannot be stopped. Start another first.');
  async function start(): Promise<void> {
    await api.call('node.start', target);
    toast(`Started node ${node.id}. It rejoins once it has caught up.`);
  }
  const verb = node.up ? 'Stop' : 'Start';
  return (
    <>
      <Button
        small={small}
        icon={node.up ? Square : Play}
        aria-label={`${verb} node ${node.id}`}
        refusal={refusal}
        pending={pending}
        onClick={() => (node.up ? open((props) => <StopDialog node={node} {...props} />) : run(start))}
      >
        {verb}
      </Button>
      {dialog}
    </>
  );
}

function StopDialog({ node, onClose }: Closable & { node: NodeRow }): ReactNode {
  const target = { cluster: useCluster().id, node: node.id };
  const preview = usePreview('node.stop', target, { everyMs: PREVIEW_EVERY_MS });
  async function stop(reason: string | undefined): Promise<void> {
    await api.call('node.stop', { ...target, reason });
    toast(`Stopped node ${node.id}.`);
  }
  return (
    <Confirmation
      title={`Stop node ${node.id}`}
      submit="Stop node"
      danger={preview.data && isHarmful(preview.data)}
      refusal={preview.refusal}
      onSubmit={stop}
      onClose={onClose}
    >
      <Previewed preview={preview}>{(cost) => <StopCost cost={cost} node={node} />}</Previewed>
    </Confirmation>
  );
}

function isHarmful({ offline, belowMinimum, quorumLost }: StopPreview): boolean {
  return quorumLost || offline.count + belowMinimum.count > 0;
}

function some(names: string[], total = names.length): string {
  const unnamed = total - Math.min(names.length, NAMED);
  return total === 0
    ? 'None'
    : names.slice(0, NAMED).join(', ') + (unnamed > 0 ? ` and ${formatExact(unnamed)} more` : '');
}

function rackInWords({ nodes, safeToStop }: NonNullable<StopPreview['rack']>): string {
  const verdict =
    safeToStop === null ? 'Unknown' : safeToStop ? 'Safe to stop at once' : 'Not safe to stop at once';
  return `${verdict} (node ${some(nodes.map(String))})`;
}

export function StopCost({ cost, node }: { cost: StopPreview; node: NodeRow }): ReactNode {
  const named = ({ partitions, count }: StopPreview['offline']) =>
    some(
      partitions.map(({ topic, partition }) => `${topic}/${partition}`),
      count,
    );
  return (
    <>
      <Notice tone={isHarmful(cost) ? 'critical' : node.safeToStop === null ? 'unknown' : 'ok'}>
        {cost.summary}
      </Notice>
      <Properties
        entries={[
          ['Leaders that move', formatExact(cost.leadersMoved)],
          ['Would go offline', named(cost.offline)],
          ['Would refuse writes', named(cost.belowMinimum)],
          cost.singleRack.count > 0 && ['Left in one rack', named(cost.singleRack)],
          cost.rack !== null && [`All of rack ${cost.rack.name}`, rackInWords(cost.rack)],
          [
            'Consumers hit',
            some(cost.consumers.map(({ topic, name }) => (topic ? `${topic}/${name}` : name))),
          ],
        ]}
      />
    </>
  );
}

export function RetireButton({ node, small }: { node: NodeRow; small?: boolean }): ReactNode {
  return (
    <DialogButton
      small={small}
      name="node.retire"
      icon={Archive}
      dialog={(props) => <RetireDialog node={node} {...props} />}
    >
      Retire
    </DialogButton>
  );
}

function RetireDialog({ node, onClose }: Closable & { node: NodeRow }): ReactNode {
  const target = { cluster: useCluster().id, node: node.id };
  const preview = usePreview('node.retire', target, { everyMs: PREVIEW_EVERY_MS });
  const goOn = useOnward();
  async function retire(reason: string | undefined): Promise<void> {
    await api.call('node.retire', { ...target, reason });
    toast(`Retired node ${node.id}.`);
    goOn(links.section(target.cluster, 'nodes'));
  }
  return (
    <Confirmation
      title={`Retire node ${node.id}`}
      submit="Retire node"
      refusal={preview.refusal}
      onSubmit={retire}
      onClose={onClose}
    >
      <Previewed preview={preview}>{({ summary }) => <Notice tone="warning">{summary}</Notice>}</Previewed>
    </Confirmation>
  );
}

export function SlowDownButton({ node }: { node: NodeRow }): ReactNode {
  const target = { cluster: useCluster().id, node: node.id };
  return node.slowdownMs ? (
    <ActionButton
      name="node.slowDown"
      icon={Snail}
      task={() => api.call('node.slowDown', { ...target, body: { delayMs: 0 } })}
    >
      Restore speed
    </ActionButton>
  ) : (
    <DialogButton
      name="node.slowDown"
      icon={Snail}
      refusal={!node.up && 'The node is down.'}
      dialog={(props) => <SlowDownDialog node={node} {...props} />}
    >
      Slow down
    </DialogButton>
  );
}

function SlowDownDialog({ node, onClose }: Closable & { node: NodeRow }): ReactNode {
  const cluster = useCluster().id;
  const [delay, setDelay] = useState('2000');
  const slowDown = (reason: string | undefined) =>
    api.call('node.slowDown', { cluster, node: node.id, body: { delayMs: Number(delay) }, reason });
  return (
    <Confirmation
      title={`Slow down node ${node.id}`}
      submit="Slow down"
      onSubmit={slowDown}
      onClose={onClose}
    >
      <Notice tone="warning">
        This rehearses a failing disk. Publishes wait for the node until it drops out of sync.
      </Notice>
      <Field label="Delay of each flush, in milliseconds">
        <NumberInput required min={1} max={60_000} value={delay} onChange={setDelay} />
      </Field>
    </Confirmation>
  );
}
