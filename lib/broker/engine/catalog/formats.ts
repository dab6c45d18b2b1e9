/** The formats that the broker's files have had. Each copy of the catalogue records its own. */
import { Migrations } from '@/lib/support/migrations';
import { type Entries, tableIn } from './state-file';

interface TopicOfFormat1 {
  channels: { name: string }[];
  progress: { gates: unknown; growths: unknown };
}

/** Channels get rows of their own, so that a change to one does not rewrite them all. */
function toFormat2(entries: Entries): void {
  const topics = tableIn(entries, 'topics');
  for (const [name, json] of topics) {
    const { channels, progress, ...topic } = JSON.parse(json) as TopicOfFormat1;
    const { gates, growths, ...rest } = progress;
    const renamed = { ...rest, pausedAt: gates, endsBeforeGrowth: growths };
    topics.set(name, JSON.stringify({ ...topic, progress: renamed }));
    for (const channel of channels)
      tableIn(entries, 'channels').set(`${name}/${channel.name}`, JSON.stringify(channel));
  }
}

export const migrations = new Migrations([toFormat2]);

/** It changes the copy in memory. Each node's file is then replaced whole, so none is ever half migrated. */
export function migrateCatalog(entries: Entries, dataDirectory: string): Promise<void> {
  const counters = tableIn(entries, 'counters');
  return migrations.run({
    place: dataDirectory,
    format: Number(counters.get('format') ?? 1),
    data: entries,
    setFormat: (format) => void counters.set('format', String(format)),
  });
}
