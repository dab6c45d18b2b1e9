import clsx from 'clsx';
import {
  Copy,
  FolderClosed,
  Inbox,
  Layers,
  MailX,
  Plug,
  Send,
  Split,
  Users,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { FINDING_TITLES } from '@/components/health/finding-titles';
import { links } from '@/components/live/links';
import { formatCount, formatRate } from '@/components/ui/format';
import { StatusIcon, toneText, type Tone } from '@/components/ui/status';
import type { FlowNode } from '@/lib/model/api/flow';
import { unqualify } from '@/lib/model/queue-names';
import { counted } from '@/lib/support/words';

const KINDS: Record<FlowNode['kind'], { icon: LucideIcon; word: string; counts?: string }> = {
  producer: { icon: Send, word: 'Producer' },
  exchange: { icon: Split, word: 'Exchange' },
  topic: { icon: Layers, word: 'Topic' },
  queue: { icon: Inbox, word: 'Queue' },
  channel: { icon: Users, word: 'Channel', counts: 'client' },
  group: { icon: Users, word: 'Group', counts: 'member' },
  clients: { icon: Users, word: 'Consumers', counts: 'client' },
  connector: { icon: Plug, word: 'Connector' },
  deadLetters: { icon: MailX, word: 'Dead letters' },
  copy: { icon: Copy, word: 'Copy' },
  fold: { icon: FolderClosed, word: 'Folded', counts: 'name' },
};

/** A backlog of a million fills its bar. */
const FULL_BAR_DIGITS = 6;

export const kindOf = ({ kind }: FlowNode): string => KINDS[kind].word;
export const nameOf = ({ kind, name }: FlowNode): string => (kind === 'fold' ? `${name}…` : name);
/** Outside its card, where nothing else tells it from the node that it is named after. */
export const fullNameOf = (node: FlowNode): string =>
  ['deadLetters', 'clients'].includes(node.kind)
    ? `${node.name}’s ${kindOf(node).toLowerCase()}`
    : nameOf(node);

export function stateOf({ trouble, health, paused }: FlowNode): { tone: Tone; words: string } | null {
  if (trouble) return { tone: health, words: FINDING_TITLES[trouble.rule] };
  if (paused) return { tone: 'paused', words: 'Paused' };
  if (health === 'ok') return null;
  return { tone: health, words: health === 'unknown' ? 'Unknown' : 'Impaired' };
}

export function pageOf(cluster: string, { kind, name, target }: FlowNode): string | null {
  if (kind === 'copy') return links.section(cluster, 'jobs');
  if (kind === 'exchange') return links.section(cluster, 'exchanges', { search: unqualify(name).name });
  return target && links.subject(cluster, target) + (kind === 'deadLetters' ? '?tab=dead' : '');
}

export function cardClass({ health, kind }: FlowNode): string {
  return clsx(
    'relative flex h-16 w-full flex-col justify-center overflow-clip rounded-lg border px-2.5 text-left text-ink',
    health === 'critical'
      ? 'border-critical bg-critical-wash'
      : health === 'warning'
        ? 'border-warning bg-warning-wash'
        : ['topic', 'queue', 'exchange', 'fold'].includes(kind)
          ? 'border-accent/40 bg-accent-wash'
          : 'border-rim bg-surface',
  );
}

/** The inside of a node, wherever it is drawn. */
export function NodeCard({ node }: { node: FlowNode }): ReactNode {
  const { icon: Icon, word, counts } = KINDS[node.kind];
  const { rate, backlog, count } = node;
  const state = stateOf(node);
  return (
    <>
      <span className={clsx('flex h-4 items-center gap-1 text-label', toneText(state?.tone) ?? 'text-muted')}>
        {state ? <StatusIcon tone={state.tone} /> : <Icon />}
        <span className={clsx('truncate', state && 'font-medium')}>
          {state?.words ?? (counts && count !== null ? `${word} · ${counted(count, counts)}` : word)}
        </span>
      </span>
      <span title={`${word} ${node.name}`} className="truncate font-semibold">
        {nameOf(node)}
      </span>
      <span className="flex h-4 justify-between gap-2 text-label whitespace-nowrap text-muted tabular-nums">
        {rate !== null && <span>{formatRate(rate)}</span>}
        {Boolean(backlog) && <span className="text-ink">{formatCount(backlog!)} waiting</span>}
      </span>
      <span
        aria-hidden
        className={clsx('absolute bottom-0 left-0 h-1 bg-current', toneText(node.health) ?? 'text-edge')}
        style={{ width: `${Math.min(1, Math.log10(1 + (backlog ?? 0)) / FULL_BAR_DIGITS) * 100}%` }}
      />
    </>
  );
}
