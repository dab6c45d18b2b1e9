import { amount } from '@/lib/support/words';
import type { Incident, Shift } from './api/incidents';

/** Traffic swells and ebbs by less than this without anybody calling it a change. */
const NOTABLE_FACTOR = 1.6;
const NOTABLE_PER_SECOND = 0.5;

function direction({ before, during }: Shift): 'rose' | 'fell' | null {
  const [low, high] = [Math.min(before, during), Math.max(before, during)];
  if (high < low * NOTABLE_FACTOR || (low > 0 && high - low < NOTABLE_PER_SECOND) || high === 0) return null;
  return during > before ? 'rose' : 'fell';
}

const moved = (shift: Shift): string =>
  `${direction(shift)} from ${amount(shift.before)} to ${amount(shift.during)} a second`;

/** Such as `Consumers fell from 4 to 1 at 02:14; publishing was steady.` */
export function summarize(
  { consumers, published, consumed }: Incident['sides'],
  clock: (at: string) => string,
): string {
  const publishing = !published
    ? 'there is too little history to tell whether publishing changed'
    : `publishing ${direction(published) ? moved(published) : 'was steady'}`;
  const consuming = consumers
    ? `consumers fell from ${consumers.from} to ${consumers.to} at ${clock(consumers.at)}`
    : consumed && direction(consumed) === 'fell' && `consuming ${moved(consumed)}`;
  const sentence = consuming ? `${consuming}; ${publishing}.` : `${publishing}.`;
  return sentence[0]!.toUpperCase() + sentence.slice(1);
}
