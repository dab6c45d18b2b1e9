import type { ReactNode } from 'react';
import { Duration } from '@/components/ui/figures';
import { Fact } from '@/components/ui/page';
import type { Latency } from '@/lib/model/snapshot';
import { amount } from '@/lib/support/words';

export function LatencyFacts({ latency }: { latency: Latency }): ReactNode {
  return latency.map(({ quantile, ms }) => (
    <Fact key={quantile} label={`Latency p${amount(quantile * 100)}`} note="from publish to finish">
      <Duration value={ms} />
    </Fact>
  ));
}
