'use client';

import { Command } from 'cmdk';
import { Boxes, Layers, Plug, Search, Server, Split, Users, type LucideIcon } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { links } from '@/components/live/links';
import { useFetched } from '@/components/live/use-api';
import { Modal, type Closable } from '@/components/ui/dialog';
import { Name } from '@/components/ui/name';
import type { ClusterSummary } from '@/lib/model/api/clusters';

const ICONS = {
  cluster: Boxes,
  node: Server,
  topic: Layers,
  channel: Split,
  group: Users,
  queue: Layers,
  connector: Plug,
};

export interface PaletteCommand {
  label: string;
  icon: LucideIcon;
  hint?: string;
  run: () => void;
}

export function Palette({
  commands,
  clusters,
  onClose,
}: Closable & { commands: PaletteCommand[]; clusters: ClusterSummary[] }): ReactNode {
  const router = useRouter();
  const [typed, setTyped] = useState('');
  const [chosen, setChosen] = useState('');
  const text = typed.trim();
  const search = useFetched('name.search', { query: { text } });

  const objects = (search.data?.results ?? []).map((result): PaletteCommand => {
    const where = clusters.length > 1 && clusters.find(({ id }) => id === result.cluster)?.name;
    return {
      label: result.name,
      icon: ICONS[result.kind],
      hint: [result.topic ? `${result.kind} of ${result.topic}` : result.kind, where]
        .filter(Boolean)
        .join(' · '),
      run: () => router.push(links.subject(result.cluster, result)),
    };
  });
  const matching = commands.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase()));
  const entries = [...matching, ...objects];
  const ids = entries.map(({ label, hint }) => JSON.stringify([label, hint]));

  function open(entry: PaletteCommand): void {
    onClose();
    entry.run();
  }
  // Until the server answers, the list is that of an earlier text, so a quick Enter waits for it.
  const waiting = matching.length === 0 && search.view === '' && !search.error;
  const [entered, setEntered] = useState(false);
  const openFirst = useEffectEvent(() => entries[0] && open(entries[0]));
  useEffect(() => {
    if (entered && !waiting) openFirst();
  }, [entered, waiting]);

  return (
    <Modal
      dismissible
      label="Jump to"
      onClose={onClose}
      className="overlay mx-auto mt-[12dvh] w-xl max-w-[calc(100vw-1rem)]"
    >
      <Command
        label="Jump to"
        loop
        shouldFilter={false}
        value={ids.includes(chosen) ? chosen : ids[0]}
        onValueChange={setChosen}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !waiting) return;
          event.preventDefault();
          setEntered(true);
        }}
      >
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="size-4 text-muted" />
          <Command.Input
            value={typed}
            maxLength={256}
            onValueChange={(value) => {
              setTyped(value);
              setEntered(false);
            }}
            placeholder="Find a topic, channel, group, node or page"
            className="h-12 min-w-0 flex-1 text-heading outline-none"
          />
        </div>
        <Command.List className="max-h-[min(24rem,60dvh)] scroll-py-1.5 overflow-y-auto p-1.5">
          {entries.map((entry, index) => (
            <Command.Item
              key={ids[index]}
              value={ids[index]}
              onSelect={() => open(entry)}
              className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-accent-wash"
            >
              <entry.icon className="size-4 text-muted" />
              <Name>{entry.label}</Name>
              <span className="ml-auto max-w-1/2 shrink-0 truncate text-label text-muted">{entry.hint}</span>
            </Command.Item>
          ))}
        </Command.List>
        {entries.length === 0 && (
          <p className="px-4 pt-4 pb-7 text-center text-muted">
            {search.error?.message ?? (waiting ? 'Searching…' : 'Nothing has that name.')}
          </p>
        )}
      </Command>
    </Modal>
  );
}
