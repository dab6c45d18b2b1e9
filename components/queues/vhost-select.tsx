'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { useFetched } from '@/components/live/use-api';
import { Field, Select } from '@/components/ui/field';

interface VhostProps {
  value: string;
  onChange: (vhost: string) => void;
}

function useVhosts(): string[] {
  return useFetched('vhost.list', { cluster: useCluster().id }).data?.vhosts ?? [];
}

/** Shown only where there is a choice. */
export function VhostFilter(props: VhostProps): ReactNode {
  const vhosts = useVhosts();
  if (vhosts.length < 2 && !props.value) return null;
  return (
    <Select
      aria-label="Vhost"
      options={[['', 'All vhosts'], ...vhosts.map((name) => [name, name] as const)]}
      {...props}
    />
  );
}

export function VhostField(props: VhostProps): ReactNode {
  const vhosts = new Set([props.value, ...useVhosts()]);
  return (
    <Field label="Vhost">
      <Select options={[...vhosts].sort().map((name) => [name, name])} {...props} />
    </Field>
  );
}
