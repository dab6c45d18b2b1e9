'use client';

import { Drama } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
import { toast } from '@/components/ui/toast';
import { type SampleScene, sampleScenes } from '@/lib/model/api/choices';

const SCENES: Record<SampleScene, { label: string; outcome: string }> = {
  poison: {
    label: 'A poison message',
    outcome: 'demo.tracking cannot read a shipment. In 40 seconds it counts as stuck.',
  },
  crash: {
    label: 'Consumers crash',
    outcome:
      'Three of the four members of demo.tracking left. In about a minute it counts as falling behind.',
  },
  surge: {
    label: 'Orders surge',
    outcome: 'Orders have tripled. In about a minute their consumers count as falling behind.',
  },
  calm: { label: 'Back to normal', outcome: 'The services work as usual again.' },
};

export function StageMenu(): ReactNode {
  const cluster = useCluster().id;
  const refusal = useRefusals()('sampleTraffic.stage');
  const { run } = useAction();
  async function stage(scene: SampleScene): Promise<void> {
    await api.call('sampleTraffic.stage', { cluster, body: { scene } });
    toast(SCENES[scene].outcome, { tone: 'info' });
  }
  return (
    <Menu
      trigger={<Button icon={Drama}>Stage an incident</Button>}
      items={sampleScenes.map((scene) => ({
        label: SCENES[scene].label,
        refusal,
        run: () => run(() => stage(scene)),
      }))}
    />
  );
}
