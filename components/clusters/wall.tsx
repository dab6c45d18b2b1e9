'use client';

import { Minimize } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFeed } from '@/components/live/feed';
import { Button } from '@/components/ui/button';
import type { Closable } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';

/** The whole screen, and larger. Nobody stands by a wall, so it has to say itself when it is out of date. */
export function Wall({ onClose, children }: Closable & { children: ReactNode }): ReactNode {
  const { lostAt, pausedAt } = useFeed();
  return (
    <section aria-label="Wall" data-wall className="fixed inset-0 z-50 overflow-y-auto bg-page">
      <div className="flex flex-col gap-4 p-4 lg:[zoom:1.25]">
        <div className="flex items-center justify-between">
          <h1 className="text-title font-semibold">Clusters</h1>
          <Button variant="ghost" icon={Minimize} label="Leave the wall" onClick={onClose} />
        </div>
        {(lostAt ?? pausedAt) && (
          <Notice tone="critical">
            {lostAt ? 'The console’s server can’t be reached.' : 'The view is frozen.'} These figures are from{' '}
            <RelativeTime at={lostAt ?? pausedAt} />.
          </Notice>
        )}
        {children}
      </div>
    </section>
  );
}
