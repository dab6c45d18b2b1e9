import type { Tone } from '@/components/ui/status';
import type { MessageDetail } from '@/lib/model/api/messages';

/** Where a consumer stands with one message. */
export const CONSUMER_STATES: Record<MessageDetail['consumers'][number]['state'], [Tone, string]> = {
  passed: ['ok', 'Past it'],
  waiting: ['info', 'Not yet read'],
  inFlight: ['info', 'In flight'],
  deferred: ['paused', 'Deferred'],
  blocked: ['paused', 'Waiting behind its key'],
  dead: ['critical', 'Dead letter'],
  noCommit: ['unknown', 'No commit'],
};
