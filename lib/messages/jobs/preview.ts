import type { CopyPreview, CopyRequest } from '@/lib/model/api/jobs';
import type { StoredMessage } from '@/lib/model/message';
import { amount, counted } from '@/lib/support/words';
import { isFiltered } from '../filters/failure';
import type { TopicReader } from '../reader';
import { Scan } from '../scans/scan';
import type { Selected } from '../scans/selection';

export { selectWhole } from '../scans/selection';

const DRY_RUN_MS = 10_000;
const SAMPLE_MESSAGES = 5;
const SAMPLE_BYTES = 1024;

/** Counts what a copy would send, for a limited time. */
export async function previewCopy(
  reader: TopicReader,
  { spans, window, heldBack }: Selected,
  { destination, limit, selection }: CopyRequest,
  signal: AbortSignal,
): Promise<Omit<CopyPreview, 'groups' | 'partitioning'>> {
  const scan = new Scan(reader, spans, { window });
  const sample: StoredMessage[] = [];
  for await (const found of scan.run({ signal, messages: limit, timeMs: DRY_RUN_MS }))
    sample.push(...found.slice(0, SAMPLE_MESSAGES - sample.length));
  const { matched, scanned, total, waiting } = scan.status.progress;
  const isCounted = (scan.exhausted || matched === limit) && !scan.status.interrupted;
  const rest =
    isFiltered(selection) || selection.until
      ? `, in the first ${amount(scanned)} of ${amount(total)}`
      : `, and up to ${amount(Math.min(total, limit ?? total))}`;
  const count = isCounted ? counted(matched, 'message') : `at least ${counted(matched, 'message')}${rest},`;
  const leftOut = matched === limit ? [] : heldBack;
  const summary = [
    `This copies ${count} to ${destination.topic} on ${destination.cluster}.`,
    ...leftOut.map((problem) => `${problem} Those are not copied.`),
    ...scan.status.problems.slice(0, 2),
    ...(!isCounted && waiting ? [waiting] : []),
  ].join(' ');
  const complete = isCounted && scan.status.sawAll && leftOut.length === 0;
  return { summary, matched, scanned, total, complete, sample: await reader.show(sample, SAMPLE_BYTES) };
}
