'use client';

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { StatusIcon } from './status';
import { dismiss, useToasts } from './toast';

export function Toaster(): ReactNode {
  const shown = useToasts();
  return (
    <section
      aria-label="Notifications"
      aria-live="polite"
      className="fixed bottom-4 left-1/2 z-50 flex w-lg max-w-[calc(100vw-2rem)] -translate-x-1/2 flex-col gap-2"
    >
      {shown.map(({ id, message, tone, actions }) => (
        <div key={id} className="overlay flex items-start gap-2 py-2 pr-2 pl-3">
          <div className="flex min-w-0 flex-1 gap-2 py-0.5">
            <StatusIcon tone={tone} />
            <p className="wrap-anywhere">{message}</p>
          </div>
          {actions.map((action) => (
            <Button
              key={action.label}
              small
              onClick={() => {
                dismiss(id);
                action.run();
              }}
            >
              {action.label}
            </Button>
          ))}
          <Button small variant="ghost" icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </section>
  );
}
