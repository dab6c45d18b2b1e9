'use client';

import '@xyflow/react/base.css';
import {
  Background,
  Handle,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Edge,
  type Node,
  type NodeProps,
} from '@xyflow/react';
import clsx from 'clsx';
import { Maximize, Minus, Plus, WandSparkles } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import type { Flow, FlowNode } from '@/lib/model/api/flow';
import { reach } from '@/lib/model/flow-reach';
import { arrange, extend, NODE } from './layout';
import { cardClass, NodeCard } from './node-card';

interface CanvasProps {
  flow: Flow;
  selected: string | null;
  onChoose: (node: FlowNode | null) => void;
}

type CardNode = Node<{ node: FlowNode; chosen: boolean; faded: boolean }, 'card'>;

/** Below this, names cannot be read, so a larger map starts at its trouble and is panned. */
const READABLE_ZOOM = 0.6;
const FIT = { padding: 0.04, maxZoom: 1.1 };
const TONES = { critical: 'var(--color-critical)', warning: 'var(--color-warning)' };
const HANDLES = [
  { type: 'target', position: Position.Left, x: 0, y: NODE.height / 2, width: 1, height: 1 },
  { type: 'source', position: Position.Right, x: NODE.width - 1, y: NODE.height / 2, width: 1, height: 1 },
] satisfies Node['handles'];

function Card({ data: { node, chosen, faded } }: NodeProps<CardNode>): ReactNode {
  const { fitView, getZoom } = useReactFlow();
  // The keyboard may reach a node that lies past the edge.
  function reveal(button: HTMLElement): void {
    const zoom = getZoom();
    if (button.matches(':focus-visible')) void fitView({ nodes: [node], minZoom: zoom, maxZoom: zoom });
  }
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <button
        type="button"
        aria-pressed={chosen}
        onFocus={({ currentTarget }) => reveal(currentTarget)}
        className={clsx(
          cardClass(node),
          'aria-pressed:ring-2 aria-pressed:ring-accent',
          faded && 'border-line! bg-page! grayscale',
        )}
      >
        <NodeCard node={node} />
      </button>
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </>
  );
}

const nodeTypes = { card: Card };

/** By the logarithm, so that ten a second still shows beside ten thousand. */
const widthOf = (rate: number | null): number => 1.25 + Math.min(12, 2.5 * Math.log10(1 + (rate ?? 0)));

export function Canvas(props: CanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Drawing {...props} />
    </ReactFlowProvider>
  );
}

function Drawing({ flow, selected, onChoose }: CanvasProps): ReactNode {
  const { fitView, zoomIn, zoomOut } = useReactFlow();
  const [{ places, untidy }, setLayout] = useState(() => ({ places: arrange(flow), untidy: false }));
  if (flow.nodes.some(({ id }) => !places.has(id))) setLayout({ places: extend(places, flow), untidy: true });

  const lit =
    selected &&
    new Set([
      selected,
      ...reach(flow.edges, selected, 'upstream'),
      ...reach(flow.edges, selected, 'downstream'),
    ]);
  const isFaded = (id: string): boolean => Boolean(lit) && !(lit as Set<string>).has(id);
  const healths = new Map(flow.nodes.map(({ id, health }) => [id, health]));
  const nodes = flow.nodes
    .map((node): CardNode => ({
      ...NODE,
      id: node.id,
      type: 'card',
      position: places.get(node.id) ?? { x: 0, y: 0 },
      handles: HANDLES,
      data: { node, chosen: node.id === selected, faded: isFaded(node.id) },
    }))
    // Tab goes the way that messages do.
    .sort((a, b) => a.position.x - b.position.x || a.position.y - b.position.y);
  const edges = flow.edges.map(({ from, to, rate, inferred }): Edge => ({
    id: `${from}\n${to}`,
    source: from,
    target: to,
    domAttributes: { 'aria-hidden': true },
    style: {
      stroke:
        TONES[healths.get(to) as keyof typeof TONES] ?? (rate ? 'var(--color-accent)' : 'var(--color-edge)'),
      strokeWidth: widthOf(rate),
      strokeDasharray: inferred ? '6 4' : undefined,
      opacity: isFaded(from) || isFaded(to) ? 0.1 : 0.6,
    },
  }));

  function tidy(): void {
    setLayout({ places: arrange(flow), untidy: false });
    requestAnimationFrame(() => void fitView(FIT));
  }
  const [first] = flow.nodes;
  return (
    <div className="relative size-full">
      <ReactFlow
        aria-label="Flow map"
        className="bg-transparent! [color-scheme:inherit]!"
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        onInit={async ({ getZoom }) => {
          await fitView(FIT);
          if (first && getZoom() < READABLE_ZOOM)
            await fitView({ nodes: [first], minZoom: 0.8, maxZoom: 0.8 });
        }}
        minZoom={0.15}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        proOptions={{ hideAttribution: true }}
        onNodeClick={(_, { data }) => onChoose(data.node)}
        onPaneClick={() => onChoose(null)}
      >
        <Background gap={20} color="var(--color-rim)" bgColor="transparent" />
      </ReactFlow>
      <div className="absolute right-2 bottom-2 flex gap-1">
        {untidy && (
          <Button icon={WandSparkles} onClick={tidy}>
            Tidy up
          </Button>
        )}
        <Button icon={Minus} label="Zoom out" onClick={() => void zoomOut()} />
        <Button icon={Plus} label="Zoom in" onClick={() => void zoomIn()} />
        <Button icon={Maximize} label="Fit the map" onClick={() => void fitView(FIT)} />
      </div>
    </div>
  );
}
