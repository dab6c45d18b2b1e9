'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { SettingsTable } from '@/components/settings/settings-table';

export function NodeSettings({ node }: { node: string }): ReactNode {
  const answer = useFetched('node.config', { cluster: useCluster().id, node });
  return (
    <Loaded answer={answer} height="h-96">
      {({ config }) => <SettingsTable settings={config} />}
    </Loaded>
  );
}
