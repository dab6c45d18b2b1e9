import type { ReactNode } from 'react';
import { isPrintable } from './bytes';
import { Button } from '@/components/ui/button';
import { Properties } from '@/components/ui/page';
import type { Message } from '@/lib/model/api/messages';
import { counted } from '@/lib/support/words';

/** A header with more values than this is an id of some kind, and groups nothing. */
const MOST_VALUES = 8;
const MOST_HEADERS = 8;

function tally(messages: Message[]): [name: string, counts: Map<string, number>][] {
  const byName = new Map<string, Map<string, number>>();
  for (const { name, value } of messages.flatMap((message) => message.headers)) {
    if (typeof value !== 'string' || !isPrintable(value)) continue;
    const counts = byName.get(name) ?? new Map<string, number>();
    byName.set(name, counts.set(value, (counts.get(value) ?? 0) + 1));
  }
  return [...byName].filter(([, counts]) => counts.size <= MOST_VALUES).slice(0, MOST_HEADERS);
}

/** Groups the listed messages by their headers, such as dead letters by error and origin. */
export function HeaderTally({
  messages,
  onChoose,
}: {
  messages: Message[];
  onChoose: (header: string) => void;
}): ReactNode {
  const headers = tally(messages);
  return (
    <section aria-label="By header" className="flex flex-col gap-2 border-b p-3">
      <p className="text-label text-muted">
        Among the {counted(messages.length, 'message')} listed
        {headers.length > 0
          ? '. Choose a value to search for it.'
          : `, no header has ${MOST_VALUES} text values or fewer.`}
      </p>
      <Properties
        entries={headers.map(([name, counts]) => [
          name,
          <span key={name} className="flex flex-wrap gap-1.5">
            {[...counts]
              .sort(([, a], [, b]) => b - a)
              .map(([value, count]) => (
                <Button
                  key={value}
                  small
                  title={value}
                  className="max-w-[min(100%,24rem)]"
                  onClick={() => onChoose(`${name}=${value}`)}
                >
                  <span className="truncate">{value}</span>{' '}
                  <span className="text-muted tabular-nums">{count}</span>
                </Button>
              ))}
          </span>,
        ])}
      />
    </section>
  );
}
