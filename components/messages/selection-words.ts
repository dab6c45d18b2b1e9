import { formatTime, type Zone } from '@/components/ui/zoned-time';
import type { MessageSelection } from '@/lib/model/api/messages';

/** Such as `partition 2, from offset 10`. Empty for the whole topic. */
export function describeRange({ partition, from, until }: MessageSelection, zone: Zone): string {
  const time = (at: string) => (Number.isNaN(Date.parse(at)) ? at : formatTime(Date.parse(at), zone));
  const start = /^\d+$/.test(from)
    ? `from offset ${from}`
    : /^\d/.test(from)
      ? `from ${time(from)}`
      : from.includes(':') && `unread by ${from.replace(':', ' ')}`;
  return [partition !== undefined && `partition ${partition}`, start, until && `until ${time(until)}`]
    .filter(Boolean)
    .join(', ');
}

/** Names all that narrows a selection, so that nothing is sent by a rule that its sender did not see. */
export function describeSelection(selection: MessageSelection, zone: Zone, noun = 'topic'): string {
  const { text, regex, ignoreCase, key, header, filter } = selection;
  const conditions = [
    text && `${regex ? 'the pattern' : 'the text'} “${text}”${ignoreCase ? ' in any case' : ''}`,
    key !== undefined && `the key “${key}”`,
    header && `the header “${header}”`,
    filter,
  ].filter(Boolean);
  const which = conditions.length > 0 ? `Messages with ${conditions.join(' and ')}` : 'All messages';
  return `${which}, ${describeRange(selection, zone) || `in the whole ${noun}`}`;
}
