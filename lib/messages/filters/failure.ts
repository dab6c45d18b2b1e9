/** What the main thread needs to know of filters, without loading their parsers. */
import type { MessageFilter } from '@/lib/model/api/messages';

export interface FilterFailure {
  reason: string;
  /** Whether a value could not be decoded, so that it might have matched. */
  undecoded: boolean;
}

export function isFiltered({ text, key, header, filter }: MessageFilter): boolean {
  return Boolean(text || header || filter) || key !== undefined;
}

/** As a list of problems, which is empty if there was no failure. */
export function describeFilterFailure(failure: FilterFailure | undefined): string[] {
  if (!failure) return [];
  return [
    failure.undecoded
      ? `Some messages could not be decoded, so their fields were not seen: ${failure.reason}.`
      : `The filter failed on some messages, which count as no match: ${failure.reason}.`,
  ];
}
