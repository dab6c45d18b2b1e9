import type { NewMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { counted, messageOf } from '@/lib/support/words';
import { int32, sized } from '@/lib/wire/nsq/sized';
import { carryOut, type NsqAdmin } from './nsq-admin';
import type { NsqHttp, Query } from './nsq-http';

/** Under nsqd's default limit on a body. */
const BODY_BYTES = 2 * 1024 * 1024;

interface Post {
  path: string;
  query: Query;
  body: Uint8Array;
  count: number;
}

/** Publishes to the nodes that have the topic: each call to the next of them, or to all. */
export class NsqPublisher {
  private turn = 0;

  constructor(
    private readonly http: NsqHttp,
    private readonly admin: NsqAdmin,
    private readonly fansOut: boolean,
  ) {}

  async publish(topic: string, messages: NewMessage[]): Promise<null[]> {
    messages.forEach(check);
    const answering = (await this.admin.holders(topic)).filter((holding) => this.fansOut || holding.topic);
    if (answering.length === 0) throw new Refusal('unavailable', `No nsqd that has ${topic} answers.`);
    const targets = this.fansOut ? answering : [answering[this.turn++ % answering.length]!];
    const posts = toPosts(topic, messages);
    await carryOut(
      targets.map(({ node: { address } }) => [address, () => this.send(address, posts, messages.length)]),
    );
    return messages.map(() => null);
  }

  private async send(address: string, posts: Post[], total: number): Promise<void> {
    let sent = 0;
    for (const { path, query, body, count } of posts) {
      await this.http.post(address, path, query, body).catch((error: Error) => {
        if (sent === 0) throw error;
        throw new Refusal(
          'partial_failure',
          `${messageOf(error)} It took the first ${sent} of ${counted(total, 'message')}.`,
        );
      });
      sent += count;
    }
  }
}

function check({ value, key, headers, partition }: NewMessage): void {
  if (key || headers?.length || partition !== undefined)
    throw new Refusal('unsupported', 'NSQ messages have no key, headers or partition.');
  if (!value?.length) throw new Refusal('invalid_request', 'NSQ has no null or empty messages.');
}

/** Only `/pub` can defer, and it takes one message. */
function toPosts(topic: string, messages: NewMessage[]): Post[] {
  const runs: { delayMs: number; values: Uint8Array[]; bytes: number }[] = [];
  for (const { value, delayMs = 0 } of messages) {
    const last = runs.at(-1);
    const fits = last && delayMs === 0 && last.delayMs === 0 && last.bytes + value!.length < BODY_BYTES;
    if (!fits) runs.push({ delayMs, values: [], bytes: 0 });
    runs.at(-1)!.values.push(value!);
    runs.at(-1)!.bytes += 4 + value!.length;
  }
  return runs.map(({ delayMs, values }): Post => {
    if (delayMs > 0)
      return { path: '/pub', query: { topic, defer: String(delayMs) }, body: values[0]!, count: 1 };
    const body = Buffer.concat([int32(values.length), ...values.map(sized)]);
    return { path: '/mpub', query: { topic, binary: 'true' }, body, count: values.length };
  });
}
