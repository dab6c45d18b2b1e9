import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { goClient } from '@/e2e/peers/support/tools';

/** franz-go commits transactions of ten messages for a few seconds. Gives how many. */
export async function transact(brokers: string[], topic: string, producers: number): Promise<number> {
  const { stdout } = await promisify(execFile)(goClient('transact'), [
    brokers.join(),
    topic,
    String(producers),
  ]);
  return Number(stdout);
}
