'use client';

import { Play, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { ShellCommand } from '@/components/ui/copy';

/** Commands that publish to this cluster, one for each protocol that it speaks. */
export function PublishCommands({ topic = 'hello' }: { topic?: string }): ReactNode {
  const { nsqHttp, kafka } = useCluster().addresses;
  return (
    <div className="flex flex-col gap-2">
      {nsqHttp && (
        <ShellCommand>{`curl -d 'first message' 'http://${nsqHttp}/pub?topic=${encodeURIComponent(topic)}'`}</ShellCommand>
      )}
      {kafka?.[0] && /^[\w.-]+$/.test(topic) && (
        <ShellCommand>{`echo 'first message' | kcat -P -b ${kafka[0]} -t ${topic}`}</ShellCommand>
      )}
    </div>
  );
}

export function SampleTrafficButton({ primary }: { primary?: boolean }): ReactNode {
  const { id, sampleTraffic: running, can } = useCluster();
  if (!can('sampleTraffic')) return null;
  const name = running ? 'sampleTraffic.stop' : 'sampleTraffic.start';
  return (
    <ActionButton
      name={name}
      variant={primary && !running ? 'primary' : 'plain'}
      icon={running ? Square : Play}
      task={() => api.call(name, { cluster: id })}
    >
      {running ? 'Stop sample traffic' : 'Start sample traffic'}
    </ActionButton>
  );
}
