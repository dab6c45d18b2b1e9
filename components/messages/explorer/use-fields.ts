import { useCluster } from '@/components/live/cluster';
import { useFetched } from '@/components/live/use-api';
import type { FieldSummary } from '@/lib/model/api/explorer';
import { useMessageParams } from '../params';

/** The fields of the topic's recent messages. They are only suggestions, so a failure gives none. */
export function useFields(topic: string): FieldSummary[] {
  const [{ decoder, unmask }] = useMessageParams();
  const query = { decoder: decoder || undefined, unmask: unmask || undefined };
  return useFetched('message.fields', { cluster: useCluster().id, topic, query }).data?.fields ?? [];
}
