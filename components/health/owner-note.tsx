import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '@/lib/model/api/monitoring';
import type { Ownership } from '@/lib/model/api/owners';

export function OwnerNote({ owner, description, runbook }: Ownership): ReactNode {
  return (
    <span className="inline-flex flex-wrap items-center gap-x-3 text-muted">
      {description && <span>{description}</span>}
      {owner && <span>Owner: {owner}</span>}
      {runbook && (
        <a
          href={runbook}
          target="_blank"
          rel="noreferrer"
          className="relative z-10 inline-flex items-center gap-1 underline"
        >
          Runbook <ExternalLink />
        </a>
      )}
    </span>
  );
}

/** Topics that share their owner and runbook get one note. */
export function FindingOwners({ topics = [] }: Pick<Finding, 'topics'>): ReactNode {
  const owned = topics.filter(({ owner, runbook }) => owner ?? runbook);
  const notes = new Map(owned.map(({ owner, runbook }) => [`${owner} ${runbook}`, { owner, runbook }]));
  return Array.from(notes, ([key, note]) => (
    <span key={key} className="block">
      <OwnerNote {...note} />
    </span>
  ));
}
