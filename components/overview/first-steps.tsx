'use client';

import { Play, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { ShellCommand } from '@/components/ui/copy';
import { StageMenu } from './stage-menu';

/** Commands that publish to this cluster, one for each protocol that it speaks. */
export function PublishCommands({ topic = 'hello' }: { topic?: string }): ReactNode {
  const { addresses, traits } = useCluster();
  const commands = traits.addresses.flatMap(({ id, publish }) => {
    const [address] = [addresses[id] ?? []].flat();
    if (!address || !publish || !new RegExp(publish.topics).test(topic)) return [];
    return publish.command.replace('{address}', () => address).replace('{topic}', encodeURIComponent(topic));
  });
  return (
    <div className="flex flex-col gap-2">
      {commands.map((command) => (
        <ShellCommand key={command}>{command}</ShellCommand>
      ))}
    </div>
  );
}

export function SampleTrafficButton({ primary }: { primary?: boolean }): ReactNode {
  const { id, sampleTraffic: running, can } = useCluster();
  if (!can('sampleTraffic')) return null;
  const name = running ? 'sampleTraffic.stop' : 'sampleTraffic.start';
  return (
    <>
      {running && <StageMenu />}
      <ActionButton
        name={name}
        variant={primary && !running ? 'primary' : 'plain'}
        icon={running ? Square : Play}
        task={() => api.call(name, { cluster: id })}
      >
        {running ? 'Stop sample traffic' : 'Start sample traffic'}
      </ActionButton>
    </>
  );
}
