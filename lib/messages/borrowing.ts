/** Reads a queue that gives up what it delivers, and so can only be read by borrowing. */
import type { BorrowedMessage, Loan } from '@/lib/clusters/queue-facets';
import type { DeathFilter } from '@/lib/model/api/jobs';
import type { Peek, PeekRequest } from '@/lib/model/api/queues';
import { NO_POSITION } from '@/lib/model/message';
import { describeFilterFailure, isFiltered } from './filters/failure';
import type { TopicReader } from './reader';
import { pack } from './scans/packed-messages';

const MAX_SHOWN = 100;
const MAX_SHOWN_BYTES = 64 * 1024;
const MAX_LOOKED_BYTES = 256 * 1024 ** 2;

export async function matching(
  reader: TopicReader,
  messages: BorrowedMessage[],
  { reason, origin }: DeathFilter,
): Promise<{ matches: BorrowedMessage[]; problems: string[] }> {
  const died = messages.filter(
    ({ death }) => (reason ?? death?.reason) === death?.reason && (origin ?? death?.queue) === death?.queue,
  );
  if (!isFiltered(reader.filter) || died.length === 0) return { matches: died, problems: [] };
  const { indexes, failure } = await reader.run('filterMessages', pack(died));
  return { matches: indexes.map((index) => died[index]!), problems: describeFilterFailure(failure) };
}

/** With `rotates`, each batch goes to the back before anything else can fail. */
export async function peek(
  reader: TopicReader,
  loan: Loan,
  request: PeekRequest & { rotates: boolean },
): Promise<Omit<Peek, 'ready' | 'disturbed'>> {
  const deaths = new Map<string, Peek['deadLetters'][number]>();
  const problems = new Set<string>();
  const shown: BorrowedMessage[] = [];
  let [looked, matched, bytes] = [0, 0, 0];
  while (looked < request.limit && bytes < MAX_LOOKED_BYTES) {
    const taken = await loan.take(request.limit - looked);
    if (taken.length === 0) break;
    if (request.rotates) await loan.rotate(taken);
    const found = await matching(reader, taken, request);
    looked += taken.length;
    matched += found.matches.length;
    bytes += taken.reduce((sum, { value }) => sum + value!.length, 0);
    shown.push(...found.matches.slice(0, MAX_SHOWN - shown.length));
    for (const problem of found.problems) problems.add(problem);
    for (const { reason, queue: origin } of found.matches.flatMap(({ death }) => death ?? [])) {
      const key = JSON.stringify([reason, origin]);
      deaths.set(key, { reason, origin, count: (deaths.get(key)?.count ?? 0) + 1 });
    }
  }
  if (bytes >= MAX_LOOKED_BYTES) problems.add('It stopped after 256 MiB.');
  const unplaced = shown.map((message) => ({ ...message, partition: NO_POSITION, offset: NO_POSITION }));
  return {
    messages: await reader.show(unplaced, MAX_SHOWN_BYTES),
    looked,
    matched,
    deadLetters: [...deaths.values()].sort((a, b) => b.count - a.count),
    problems: [...problems].slice(0, 5),
  };
}
