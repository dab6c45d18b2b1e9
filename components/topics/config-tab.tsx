'use client';

import type { ReactNode } from 'react';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { SettingsTable } from '@/components/settings/settings-table';
import { Notice } from '@/components/ui/states';
import type { TopicDetail } from '@/lib/model/api/topics';

export function ConfigTab({ topic }: { topic: TopicDetail }): ReactNode {
  const { id } = useCluster();
  const refusal = useRefusals()('topic.configure');
  if (topic.configProblem) return <Notice tone="warning">{topic.configProblem}</Notice>;
  return (
    <SettingsTable
      settings={topic.config}
      refusal={refusal}
      save={(config, reason) =>
        api.call('topic.configure', { cluster: id, topic: topic.name, body: { config }, reason })
      }
    />
  );
}
