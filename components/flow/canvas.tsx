'use client';

import '@xyflow/react/base.css';
import {
  Background,
  getNodesBounds,
  getViewportForBounds,
  Handle,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Edge,
  type Node,
  type NodeProps,
  type Viewport,
} from '@xyflow/react';
import clsx from 'clsx';
import { Maximize, Minus, Plus, WandSparkles } from 'lucide-react';
import { useCallback, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import type { Flow, FlowNode } from '@/lib/model/api/flow';
import { reach } from '@/lib/model/flow-reach';
import { arrange, extend, hangsBelow, NODE, type Places } from './layout';
import { cardClass, NodeCard } from './node-card';

interface CanvasProps {
  flow: Flow;
  selected: string | null;
  onChoose: (node: FlowNode | null) => void;
}

type CardNode = Node<{ node: FlowNode; chosen: boolean; faded: boolean }, 'card'>;

/** Below this, names cannot be read, so a larger map starts at its trouble and is panned. */
const READABLE_ZOOM = 0.6;
const CLOSE_ZOOM = 0.85;
const LEAST_ZOOM = 0.15;
const TONES = { critical: 'var(--color-critical)', warning: 'var(--color-warning)' };
const HANDLES = [
  { id: 'left', type: 'target', position: Position.Left, x: 0, y: NODE.height / 2, width: 1, height: 1 },
  {
    id: 'right',
    type: 'source',
    position: Position.Right,
    x: NODE.width - 1,
    y: NODE.height / 2,
    width: 1,
    height: 1,
  },
  { id: 'top', type: 'target', position: Position.Top, x: NODE.width / 2, y: 0, width: 1, height: 1 },
  {
    id: 'bottom',
    type: 'source',
    position: Position.Bottom,
    x: NODE.width / 2,
    y: NODE.height - 1,
    width: 1,
    height: 1,
  },
] satisfies Node['handles'];

function Card({
  data: { node, chosen, faded },
  positionAbsoluteX: x,
  positionAbsoluteY: y,
}: NodeProps<CardNode>): ReactNode {
  const { setCenter, getZoom } = useReactFlow();
  // The keyboard may reach a node that lies past the edge.
  function reveal(button: HTMLElement): void {
    if (button.matches(':focus-visible'))
      void setCenter(x + NODE.width / 2, y + NODE.height / 2, { zoom: getZoom() });
  }
  return (
    <>
      {HANDLES.map(({ id, type, position }) => (
        <Handle
          key={id}
          id={id}
          type={type}
          position={position}
          isConnectable={false}
          className="invisible"
        />
      ))}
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
    </>
  );
}

const nodeTypes = { card: Card };

/** By the logarithm, so that ten a second still shows beside ten thousand. */
const widthOf = (rate: number | null): number => 1.25 + Math.min(12, 2.5 * Math.log10(1 + (rate ?? 0)));

interface Size {
  width: number;
  height: number;
}

function showing(ids: string[], places: Places, { width, height }: Size, mostZoom = 1.1): Viewport {
  const bounds = getNodesBounds(
    ids.map((id) => ({ ...NODE, id, position: places.get(id) ?? { x: 0, y: 0 }, data: {} })),
  );
  return getViewportForBounds(bounds, width, height, LEAST_ZOOM, mostZoom, '16px');
}

/** It is measured first, so that the map opens on the right part instead of jumping there. */
export function Canvas(props: CanvasProps): ReactNode {
  const [size, setSize] = useState<Size>();
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={measure} className="size-full">
      {size && (
        <ReactFlowProvider>
          <Drawing {...props} size={size} />
        </ReactFlowProvider>
      )}
    </div>
  );
}

function Drawing({ flow, selected, onChoose, size }: CanvasProps & { size: Size }): ReactNode {
  const { setViewport, zoomIn, zoomOut } = useReactFlow();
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
    sourceHandle: hangsBelow(to) ? 'bottom' : 'right',
    targetHandle: hangsBelow(to) ? 'top' : 'left',
    domAttributes: { 'aria-hidden': true },
    style: {
      stroke:
        TONES[healths.get(to) as keyof typeof TONES] ?? (rate ? 'var(--color-accent)' : 'var(--color-edge)'),
      strokeWidth: widthOf(rate),
      strokeDasharray: inferred ? '6 4' : undefined,
      opacity: isFaded(from) || isFaded(to) ? 0.1 : 0.6,
    },
  }));

  const ids = flow.nodes.map(({ id }) => id);
  const whole = showing(ids, places, size);
  function tidy(): void {
    const tidied = arrange(flow);
    setLayout({ places: tidied, untidy: false });
    void setViewport(showing(ids, tidied, size));
  }
  return (
    <div className="relative size-full">
      <ReactFlow
        aria-label="Flow map"
        className="bg-transparent! [color-scheme:inherit]!"
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        defaultViewport={
          whole.zoom >= READABLE_ZOOM ? whole : showing([selected ?? ids[0]!], places, size, CLOSE_ZOOM)
        }
        minZoom={LEAST_ZOOM}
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
        <Button icon={Maximize} label="Fit the map" onClick={() => void setViewport(whole)} />
      </div>
    </div>
  );
}
