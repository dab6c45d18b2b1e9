import type { ReactNode } from 'react';
import { Size } from '@/components/ui/figures';
import type { TopicRow } from '@/lib/model/api/topics';

/** Kafka tells only the local part of a tiered topic's size. */
export function TopicSize({ topic: { sizeBytes, tiered } }: { topic: TopicRow }): ReactNode {
  if (!tiered) return <Size value={sizeBytes} />;
  return (
    <Size value={tiered.localBytes || null} qualifier="atLeast" why="Its messages are in remote storage" />
  );
}
