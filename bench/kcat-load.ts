import { execFile } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { kcat } from '@/e2e/peers/support/tools';
import { MESSAGE_BYTES } from './nsq-load';

/** The arguments go in as parameters, never as part of the script. */
async function shell(script: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)('bash', ['-o', 'pipefail', '-c', script, kcat(), ...args])).stdout;
}

/** A file of JSON messages with keys, one of which holds `needle`. */
export class MessageFile {
  private readonly directory = mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  private readonly path = join(this.directory, 'messages');

  constructor(
    readonly count: number,
    keys = count,
  ) {
    const file = openSync(this.path, 'w');
    for (let from = 0; from < count; from += 10_000) {
      const lines = Array.from({ length: Math.min(10_000, count - from) }, (_, index) => {
        const id = from + index;
        const start = `{"order":${id},"customer":"c-${(id * 7919) % 100_003}","state":"${id === count >> 1 ? 'needle' : 'paid'}","note":"`;
        return `orders.${id % keys}.${id % 4 === 0 ? 'eu' : 'us'}\t${start.padEnd(MESSAGE_BYTES - 2, 'leave at the door ')}"}\n`;
      });
      writeSync(file, lines.join(''));
    }
    closeSync(file);
  }

  /** kcat waits for all in-sync replicas by default. */
  async produce(brokers: string[], topic: string, codec = 'none'): Promise<number> {
    await shell('"$0" -P -b "$1" -t "$2" -z "$3" -K "\t" -l "$4"', brokers.join(), topic, codec, this.path);
    return this.count;
  }

  remove(): void {
    rmSync(this.directory, { recursive: true });
  }
}

/** With its defaults, kcat mostly sleeps: for a second whenever its queue is full, and at the end of each partition. */
const READ =
  '"$0" -C -q -e -b "$1" -t "$2" -X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=2000000';

export async function consume(brokers: string[], topic: string): Promise<number> {
  return Number(await shell(`${READ} -f '\\n' | wc -l`, brokers.join(), topic));
}

export async function grep(brokers: string[], topic: string, text: string): Promise<number> {
  return Number(await shell(`${READ} | grep -cF -- "$3"`, brokers.join(), topic, text));
}

export async function jq(brokers: string[], topic: string, condition: string): Promise<number> {
  return Number(await shell(`${READ} | jq -c "$3" | wc -l`, brokers.join(), topic, `select(${condition})`));
}

/** The number of groups. Counting in `sort` is faster than in jq. */
export async function jqGroups(brokers: string[], topic: string, field: string): Promise<number> {
  return Number(
    await shell(`${READ} | jq -r "$3" | LC_ALL=C sort | uniq -c | wc -l`, brokers.join(), topic, field),
  );
}

export function produceOne(brokers: string[], topic: string): Promise<unknown> {
  return shell('echo first | "$0" -P -b "$1" -t "$2"', brokers.join(), topic);
}
