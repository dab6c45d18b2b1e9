/** What a message loses on its way to another kind of cluster. */
import type { Traits } from '@/lib/model/api/traits';
import type { NewMessage } from '@/lib/model/message';

export function carriedInto({ messages: carries }: Traits, message: NewMessage): NewMessage {
  return { ...message, ...(!carries.key && { key: null }), ...(!carries.headers && { headers: [] }) };
}

/** In sentences. Empty where all arrives as it left. */
export function whatIsLeftBehind(
  source: Traits,
  destination: Traits,
  { keepTimestamps = false } = {},
): string[] {
  const lost = [
    source.messages.key && !destination.messages.key && 'keys',
    source.messages.headers && !destination.messages.headers && 'headers',
    keepTimestamps && !destination.messages.timestamp && 'publishers’ times',
  ].filter(Boolean);
  const isAlike = source.label === destination.label;
  return [
    lost.length > 0 && `${destination.label} has no ${lost.join(' or ')}, so those are left behind.`,
    source.messages.tombstone && !destination.messages.tombstone && 'It refuses a null value.',
    ...(isAlike
      ? []
      : [...(destination.messages.headers ? (source.outflow ?? []) : []), ...(destination.intake ?? [])]),
  ].filter((sentence) => typeof sentence === 'string');
}
