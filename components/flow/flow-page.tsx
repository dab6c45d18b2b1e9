'use client';

import { Undo2, Workflow } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { SampleTrafficButton } from '@/components/overview/first-steps';
import { Button } from '@/components/ui/button';
import { FilterInput } from '@/components/ui/field';
import { formatExact } from '@/components/ui/format';
import { Page, Toolbar } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Segments } from '@/components/ui/tabs';
import type { FlowNode } from '@/lib/model/api/flow';
import { Canvas } from './canvas';
import { FlowTable } from './flow-table';
import { Selection } from './selection';

const parsers = {
  prefix: parseAsString.withDefault(''),
  focus: parseAsString,
  selected: parseAsString,
  as: parseAsStringLiteral(['map', 'table'] as const).withDefault('map'),
};

export function FlowPage(): ReactNode {
  const { id: cluster, sampleTraffic } = useCluster();
  const [{ prefix, focus, selected, as }, setParams] = useQueryStates(parsers);
  const answer = useLive('flow.get', { cluster, query: focus === null ? { prefix } : { focus } });
  // The map is laid out anew only for the answer to another question.
  const [question, setQuestion] = useState(answer.view);
  if (answer.view && answer.view !== question) setQuestion(answer.view);

  const narrow = (to: { prefix?: string; focus?: string }) =>
    void setParams({ prefix: null, focus: null, selected: null, ...to }, { history: 'push' });
  const choose = (node: FlowNode | null) =>
    node?.kind === 'fold' ? narrow({ prefix: node.name }) : void setParams({ selected: node?.id ?? null });

  return (
    <Page title="Flow" actions={sampleTraffic && <SampleTrafficButton />}>
      <Toolbar>
        <FilterInput
          label="Names that begin with"
          value={prefix}
          onChange={(typed) => void setParams({ prefix: typed, focus: null })}
        />
        <Segments
          label="Form"
          value={as}
          options={[
            ['map', 'Map'],
            ['table', 'Table'],
          ]}
          onChange={(chosen) => void setParams({ as: chosen })}
        />
        {(prefix !== '' || focus !== null) && (
          <Button icon={Undo2} onClick={() => narrow({})}>
            Show everything
          </Button>
        )}
        <p className="ml-auto text-label text-muted">
          Messages go left to right. A wider line is faster, and a dashed one is inferred.
        </p>
      </Toolbar>
      <Loaded answer={answer} height="h-96">
        {(flow) => {
          const node = flow.nodes.find(({ id }) => id === selected);
          if (flow.nodes.length === 0)
            return (
              <div className="card">
                <Empty
                  icon={Workflow}
                  title={prefix ? `No name begins with ${prefix}` : 'Nothing flows here yet'}
                  action={!prefix && <SampleTrafficButton primary />}
                />
              </div>
            );
          return (
            <>
              {flow.problems.map((problem) => (
                <Notice key={problem} tone="warning">
                  {problem}
                </Notice>
              ))}
              {flow.omitted > 0 && (
                <Notice>{formatExact(flow.omitted)} more are linked to it, and do not fit.</Notice>
              )}
              <div className="card flex flex-col overflow-clip md:h-[calc(100dvh-11.5rem)] md:min-h-96">
                {as === 'table' ? (
                  <div className="min-h-0 grow overflow-y-auto">
                    <FlowTable flow={flow} onChoose={choose} />
                  </div>
                ) : (
                  <div className="min-h-0 bg-page max-md:h-[55dvh] md:flex-1">
                    <Canvas key={question} flow={flow} selected={node?.id ?? null} onChoose={choose} />
                  </div>
                )}
                {node && (
                  <Selection
                    node={node}
                    flow={flow}
                    onChoose={choose}
                    onFocus={() => narrow({ focus: node.id })}
                  />
                )}
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
