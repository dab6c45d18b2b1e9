'use client';

import { Crosshair, X } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { FindingActions } from '@/components/health/finding-actions';
import { useCluster } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { Button, buttonClass } from '@/components/ui/button';
import { Toolbar } from '@/components/ui/page';
import { StatusIcon } from '@/components/ui/status';
import type { Flow, FlowNode } from '@/lib/model/api/flow';
import { reach } from '@/lib/model/flow-reach';
import { fullNameOf, kindOf, nameOf, pageOf } from './node-card';

interface SelectionProps {
  node: FlowNode;
  /** The map as it is drawn, which may have folded some of the node's reach away. */
  flow: Flow;
  onChoose: (node: FlowNode | null) => void;
  onFocus: () => void;
}

/** What is wrong with one node, what feeds it, and who suffers if it stops. */
export function Selection({ node, flow, onChoose, onFocus }: SelectionProps): ReactNode {
  const cluster = useCluster().id;
  const findings = useLive('finding.list', { cluster }).data?.findings ?? [];
  const page = pageOf(cluster, node);
  const nodes = new Map(flow.nodes.map((each) => [each.id, each]));
  const guesses = flow.edges.filter(({ from, to, inferred }) => inferred && [from, to].includes(node.id));

  const side = (title: string, way: 'upstream' | 'downstream') => {
    const reached = reach(flow.edges, node.id, way).map((id) => nodes.get(id)!);
    return (
      <div className="min-w-0">
        <h3 className="text-label text-muted">{title}</h3>
        {reached.length === 0 && 'Nothing that Sluice knows of.'}
        <ul className="flex max-h-18 flex-wrap gap-x-3 overflow-y-auto">
          {reached.map((each) => (
            <li key={each.id} className="max-w-full">
              <button type="button" className="link h-6 max-w-full truncate" onClick={() => onChoose(each)}>
                {fullNameOf(each)}
              </button>
            </li>
          ))}
        </ul>
      </div>
    );
  };

  return (
    <section aria-label="Selection" className="flex flex-col gap-2 border-t bg-surface p-3">
      <Toolbar>
        <h2 className="mr-auto text-heading font-semibold wrap-anywhere">
          <span className="font-normal text-muted">{kindOf(node)}</span> {nameOf(node)}
        </h2>
        {page && (
          <Link href={page} prefetch={false} className={buttonClass({ small: true })}>
            Open its page
          </Link>
        )}
        <Button small icon={Crosshair} onClick={onFocus}>
          Show only its flow
        </Button>
        <Button small variant="ghost" icon={X} label="Clear the selection" onClick={() => onChoose(null)} />
      </Toolbar>
      {findings
        .filter(({ subject }) => subject === node.id)
        .map((finding) => (
          <div key={finding.id} className="flex flex-wrap items-center gap-x-4 gap-y-1">
            <p className="flex grow basis-80 gap-2 wrap-anywhere">
              <StatusIcon tone={finding.severity} />
              <span>
                {finding.message} <span className="text-muted">{finding.advice}</span>
              </span>
            </p>
            <FindingActions finding={finding} />
          </div>
        ))}
      <div className="grid gap-2 sm:grid-cols-2">
        {side('Upstream', 'upstream')}
        {side('Downstream, which suffers if it stops', 'downstream')}
      </div>
      {guesses.map(({ from, to, inferred }) => (
        <p key={`${from} ${to}`} className="text-label text-muted wrap-anywhere">
          That {from} publishes to {to} is inferred. {inferred}
        </p>
      ))}
    </section>
  );
}
