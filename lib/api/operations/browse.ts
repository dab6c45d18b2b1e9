import { isFiltered } from '@/lib/messages/matcher';
import { MAX_PAGE_BYTES, openPage } from '@/lib/messages/page';
import { show } from '@/lib/messages/reader';
import { Scan } from '@/lib/messages/scan';
import { tailLog, tailStream } from '@/lib/messages/tail';
import type { MessageDetail } from '@/lib/model/api/messages';
import type { StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { invalidField } from '@/lib/support/refusal';
import { findTopic, wholeNumber } from '../lookup';
import type { Operations } from '../operation';
import { logReaderOf, readerOf } from '../readers';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';

/** A filtered page answers with what it has after this long. `message.search` has no such limit. */
const PAGE_BUDGET_MS = 10_000;
const PROGRESS_EVERY_MS = 200;

async function consumersOf(
  { cluster }: ManagedCluster,
  topic: TopicTracker,
  { partition, offset }: StoredMessage,
): Promise<MessageDetail['consumers']> {
  const { name } = topic.subject;
  const channels = (await cluster.heldMessages?.trace(name, { partition, offset })) ?? [];
  const groups = topic.groups.map(({ snapshot }) => {
    const committed =
      snapshot.partitions.find((entry) => entry.topic === name && entry.partition === partition)?.committed ??
      null;
    return {
      kind: 'group',
      name: snapshot.id,
      state: committed === null ? 'noCommit' : committed > offset ? 'passed' : 'waiting',
    } as const;
  });
  return [
    ...channels.map(({ channel, state }) => ({ kind: 'channel', name: channel, state }) as const),
    ...groups,
  ];
}

export const browseOperations = {
  'message.browse': async ({ managed, params, query, services: { workers }, signal }) => {
    const reader = logReaderOf(
      managed,
      params.topic,
      query,
      isFiltered(query) ? workers.bulk : workers.quick,
    );
    const page = await openPage(reader, findTopic(managed, params), query);
    const messages: StoredMessage[] = [];
    const limits = {
      signal,
      messages: query.limit,
      bytes: MAX_PAGE_BYTES,
      deadlineMs: Date.now() + PAGE_BUDGET_MS,
    };
    for await (const found of page.scan.run(limits)) messages.push(...found);
    return {
      messages: await show(reader, page.reversed ? messages.reverse() : messages, query.maxValueBytes),
      ...page.end(),
    };
  },

  'message.search': async function* ({ managed, params, query, services, signal }) {
    const reader = logReaderOf(managed, params.topic, query, services.workers.bulk);
    const page = await openPage(reader, findTopic(managed, params), query);
    const { scan, reversed } = page;
    yield { event: 'progress', data: scan.progress };
    let reportedAtMs = Date.now();
    const heldBack: StoredMessage[] = [];
    for await (const found of scan.run({ signal, messages: query.limit, bytes: MAX_PAGE_BYTES })) {
      if (reversed) heldBack.push(...found);
      else if (found.length > 0)
        yield { event: 'messages', data: await show(reader, found, query.maxValueBytes) };
      if (Date.now() - reportedAtMs < PROGRESS_EVERY_MS) continue;
      reportedAtMs = Date.now();
      yield { event: 'progress', data: scan.progress };
    }
    if (heldBack.length > 0)
      yield { event: 'messages', data: await show(reader, heldBack.reverse(), query.maxValueBytes) };
    yield { event: 'done', data: page.end() };
  },

  'message.get': async ({ managed, params, query, services, signal }) => {
    const reader = logReaderOf(managed, params.topic, query, services.workers.quick);
    const topic = findTopic(managed, params);
    const partition = wholeNumber('partition', params.partition);
    const offset = wholeNumber('offset', params.offset);
    const range = (await reader.log.ranges(params.topic)).find(
      (candidate) => candidate.partition === partition,
    );
    if (!range && topic.partition(partition))
      throw new Refusal('partition_offline', `Partition ${partition} is offline.`);
    const inLog = range && offset >= range.startOffset && offset < range.endOffset;
    const scan = new Scan(reader, inLog ? [{ partition, low: offset, high: offset + 1 }] : []);
    for await (const [message] of scan.run({ signal })) {
      if (message)
        return {
          ...(await show(reader, [message]))[0]!,
          consumers: await consumersOf(managed, topic, message),
        };
    }
    if (scan.problems[0]) throw new Refusal('unavailable', scan.problems[0]);
    throw new Refusal(
      'not_found',
      `Partition ${partition} of ${params.topic} has no message at offset ${offset}. It may have expired or been compacted.`,
    );
  },

  'message.tail': ({ managed, params, query, services: { workers }, signal }) => {
    const topic = findTopic(managed, params);
    const { partition, maxValueBytes } = query;
    if (partition !== undefined && !topic.partition(partition))
      throw invalidField('partition', `${params.topic} has no partition ${partition}.`);
    // An expression may be slow, and must not hold up other people's pages.
    const run = query.filter ? workers.bulk : workers.quick;
    const { stream, log } = managed.cluster;
    return stream && !log
      ? tailStream(stream, readerOf(managed, params.topic, query, run), { maxValueBytes, signal })
      : tailLog(logReaderOf(managed, params.topic, query, run), { partition, maxValueBytes, signal });
  },
} satisfies Partial<Operations>;
