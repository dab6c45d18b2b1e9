'use client';

import { ArrowRight, Workflow } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { buttonClass } from '@/components/ui/button';
import { Panel } from '@/components/ui/page';
import type { Flow, FlowNode } from '@/lib/model/api/flow';
import { cardClass, NodeCard } from './node-card';

/** What feeds one node and what it feeds. It needs no graph library. */
export function Neighbourhood({ id }: { id: string }): ReactNode {
  const cluster = useCluster().id;
  const answer = useLive('flow.get', { cluster, query: { focus: id } });
  const onMap = (node: string): string => links.section(cluster, 'flow', { focus: node, selected: node });

  const card = (node: FlowNode, inferred?: string | null) => (
    <li key={node.id}>
      <Link href={onMap(node.id)} prefetch={false} className={cardClass(node)}>
        <NodeCard node={node} />
      </Link>
      {inferred && <p className="mt-0.5 text-label text-muted">Inferred. {inferred}</p>}
    </li>
  );
  const side = ({ nodes, edges }: Flow, near: 'from' | 'to', far: 'from' | 'to', label: string) => {
    const own = edges.filter((edge) => edge[near] === id);
    if (own.length === 0)
      return <p className="text-center text-muted">Nothing known {label.toLowerCase()}</p>;
    return (
      <ul aria-label={label} className="flex min-w-0 flex-col gap-2">
        {own.map((edge) =>
          card(
            nodes.find((node) => node.id === edge[far])!,
            edge.inferred,
          ),
        )}
      </ul>
    );
  };
  const arrow = <ArrowRight className="mx-auto text-muted max-sm:rotate-90" />;
  const whole = (
    <Link href={onMap(id)} prefetch={false} className={buttonClass({ small: true })}>
      <Workflow /> Follow it on the map
    </Link>
  );
  return (
    <Panel title="Neighbourhood" actions={whole}>
      <Loaded answer={answer}>
        {(flow) => (
          <div className="mx-auto grid max-w-4xl items-center gap-3 p-4 sm:grid-cols-[1fr_auto_1fr_auto_1fr]">
            {side(flow, 'to', 'from', 'Upstream')}
            {arrow}
            <ul className="min-w-0">
              {flow.nodes.filter((node) => node.id === id).map((node) => card(node))}
            </ul>
            {arrow}
            {side(flow, 'from', 'to', 'Downstream')}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}
