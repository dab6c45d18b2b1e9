import { expect, it } from 'vitest';
import { fillers } from '@/lib/wire/records/batch';
import { RecentBatches } from './recent-batches';

/** Whether the first of 100 small batches is still kept, when each lies in the buffer given for it. */
function keepsFirst(bufferFor) {
  const recent = new RecentBatches();
  const partition = {};
  recent.read(partition, 0, 0, 1);
  for (let offset = 0; offset < 100; offset++) {
    const [batch] = fillers(offset, offset + 1, () => 0);
    const placed = bufferFor().subarray(offset * batch.length, (offset + 1) * batch.length);
    batch.copy(placed);
    recent.add(partition, placed);
  }
  return recent.read(partition, 0, 100, 1) !== null;
}

it('counts the buffers that small batches keep alive, each once', () => {
  const mebibyte = () => Buffer.allocUnsafe(1024 ** 2);
  const shared = mebibyte();
  expect(keepsFirst(mebibyte)).toBe(false);
  expect(keepsFirst(() => shared)).toBe(true);
});
