'use client';

import { BellOff, FileSearch, RotateCcw } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useLive } from '@/components/live/use-api';
import { buttonClass } from '@/components/ui/button';
import type { Closable } from '@/components/ui/dialog';
import { Field, NumberInput, optionalNumber } from '@/components/ui/field';
import { Exact } from '@/components/ui/figures';
import { Panel, Properties, Toolbar } from '@/components/ui/page';
import { counted } from '@/lib/support/words';

/** Where the cluster keeps a group's retries and dead letters in topics of their own. */
export function FailedMessages({ id }: { id: string }): ReactNode {
  const cluster = useCluster().id;
  const {
    dead = null,
    retriesDue = null,
    retryTopic,
    deadLetterTopic,
  } = useLive('group.failures', { cluster, group: id }).data ?? {};
  const call = { cluster, group: id, body: {} };
  const refusal = !dead && 'No dead letter is waiting.';
  const open = (topic: string | null | undefined) =>
    topic && (
      <Link
        href={links.topic(cluster, topic, { tab: 'messages' })}
        prefetch={false}
        className={buttonClass({ small: true })}
      >
        <FileSearch /> Open
      </Link>
    );
  const retrying = (
    <Toolbar>
      <Exact value={retriesDue} why="It has never retried" /> {open(retryTopic)}
    </Toolbar>
  );
  const deadLetters = (
    <Toolbar>
      <Exact value={dead} /> {open(deadLetterTopic)}
      <DialogButton
        small
        name="group.replayDead"
        icon={RotateCcw}
        refusal={refusal}
        dialog={(props) => <ReplayDialog group={id} {...props} />}
      >
        Replay
      </DialogButton>
      <DialogButton
        small
        name="group.dismissDead"
        icon={BellOff}
        refusal={refusal}
        dialog={(props) => (
          <PreviewedDialog
            name="group.dismissDead"
            call={call}
            title={`Dismiss the dead letters of ${id}`}
            submit="Dismiss"
            done="Dismissed them."
            {...props}
          />
        )}
      >
        Dismiss
      </DialogButton>
    </Toolbar>
  );
  return (
    <Panel title="Retries and dead letters" note="This group’s own. A retry shows once its delay is over.">
      <div className="p-3">
        <Properties
          entries={[
            ['Retries due', retrying],
            ['Dead letters', deadLetters],
          ]}
        />
      </div>
    </Panel>
  );
}

function ReplayDialog({ group, onClose }: Closable & { group: string }): ReactNode {
  const [limit, setLimit] = useState('');
  return (
    <PreviewedDialog
      name="group.replayDead"
      call={{ cluster: useCluster().id, group, body: { limit: optionalNumber(limit) } }}
      title={`Replay the dead letters of ${group}`}
      submit="Replay"
      done={({ replayed }) => `Replayed ${counted(replayed, 'dead letter')}.`}
      onClose={onClose}
    >
      <Field label="At most" hint="The oldest go first. Send one as a test, and then the rest.">
        <NumberInput min={1} placeholder="All" value={limit} onChange={setLimit} />
      </Field>
    </PreviewedDialog>
  );
}
