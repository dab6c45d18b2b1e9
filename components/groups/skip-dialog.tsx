'use client';

import { StepForward } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import type { Closable } from '@/components/ui/dialog';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import { ResetConfirmation } from './resetting';

interface Skip {
  group: string;
  at: MessageLocation;
}

export function SkipDialog({ group, at, onClose }: Closable & Skip): ReactNode {
  const { id, traits } = useCluster();
  return (
    <ResetConfirmation
      group={group}
      body={{ to: 'skip', ...at }}
      title={`Skip one message for ${group}`}
      submit="Skip message"
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        The group goes on after{' '}
        <Link href={links.message(id, at)} prefetch={false} className="link">
          offset {at.offset} of {at.topic}, {traits.nouns.partition} {at.partition}
        </Link>
        . The message stays in the {traits.nouns.topic}, and other consumers still get it.
      </p>
    </ResetConfirmation>
  );
}

export function SkipButton(skip: Skip): ReactNode {
  return (
    <DialogButton
      small
      name="group.reset"
      icon={StepForward}
      dialog={(props) => <SkipDialog {...skip} {...props} />}
    >
      Skip the message
    </DialogButton>
  );
}
