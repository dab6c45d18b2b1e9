import { OctagonPause, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useRefusals } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { toast } from '@/components/ui/toast';
import type { Call } from '@/lib/model/api/client';

const VERBS = {
  pause: { icon: OctagonPause, label: 'Pause', doing: 'Pausing…', done: 'Paused' },
  resume: { icon: Play, label: 'Resume', doing: 'Resuming…', done: 'Resumed' },
};

type Verb = keyof typeof VERBS;
type Pausable = 'topic' | 'channel' | 'group';

interface PauseButtonProps<Kind extends Pausable> {
  kind: Kind;
  target: Call<`${Kind}.pause`>;
  paused: boolean;
  /** Paused on some nodes only, so that both ways are on offer. */
  mixed?: boolean;
}

export function PauseButton<Kind extends Pausable>({
  kind,
  target,
  paused,
  mixed,
}: PauseButtonProps<Kind>): ReactNode {
  const { run, pending } = useAction();
  const refusals = useRefusals();
  const [asked, setAsked] = useState<Verb>();
  // A sample may show the effect before the answer comes, and must not turn the button round meanwhile.
  const offered = (pending && asked) || (paused ? 'resume' : 'pause');

  const button = (verb: Verb) => {
    const name = `${kind}.${verb}` as `${Kind}.pause`;
    const { icon, label, doing, done } = VERBS[verb];
    const running = pending && asked === verb;
    function act(): void {
      setAsked(verb);
      run(async () => {
        await api.call(name, target);
        toast(`${done} the ${kind}.`);
      });
    }
    // Above a live tail, a bare Pause would be taken to hold the list.
    return (
      <Button icon={icon} refusal={refusals(name)} pending={running} onClick={act}>
        {running ? doing : kind === 'topic' && verb === 'pause' ? 'Pause topic' : label}
      </Button>
    );
  };
  return (
    <>
      {button(offered)}
      {!pending && mixed && button(paused ? 'pause' : 'resume')}
    </>
  );
}
