import { browse, getMessage, search } from '@/lib/messages/browse';
import { isFiltered } from '@/lib/messages/filters/failure';
import { tailLog, tailStream } from '@/lib/messages/tail';
import type { Message } from '@/lib/model/api/messages';
import { invalidField, isRefusal, Refusal } from '@/lib/support/refusal';
import { facet, findTopic, wholeNumber } from '../lookup';
import type { Operations } from '../operation';
import { consumersOf, heldCopy, readerFor } from '../readers';

export const browseOperations = {
  'message.browse': (call) =>
    browse(readerFor(call, call.query, isFiltered(call.query) ? 'bulk' : 'quick'), call.query, call.signal),

  'message.search': (call) => {
    // The Messages tab lists a topic by this call too.
    const isLong = isFiltered(call.query) || call.query.until !== undefined;
    return search(readerFor(call, call.query, isLong ? 'bulk' : 'quick'), call.query, call.signal);
  },

  'message.get': async (call) => {
    const { managed, params, query, signal } = call;
    findTopic(managed, params);
    const position = {
      partition: wholeNumber('partition', params.partition),
      offset: wholeNumber('offset', params.offset),
    };
    const reader = readerFor(call, query, 'quick');
    const message = await getMessage(reader, position, signal).catch(async (error: unknown) => {
      const held =
        isRefusal(error) && error.code === 'not_found' && (await heldCopy(managed, params.topic, position));
      if (!held) throw error;
      return (await reader.show([held]))[0]!;
    });
    return { ...message, consumers: await consumersOf(managed, params.topic, position) };
  },

  'message.find': async (call) => {
    const { managed, params, signal } = call;
    const { key, ...reading } = call.query;
    const reader = readerFor(call, reading, 'quick');
    // The index would confirm a guess at what a mask hides.
    if (reader.isMasked)
      throw new Refusal('forbidden', 'This topic is masked, so search it instead, or unmask it.');
    const { positions, problems } = await facet(managed, 'messageIndex').find(
      findTopic(managed, params).subject.name,
      key,
    );
    const messages: Message[] = [];
    for (const position of positions) messages.push(await getMessage(reader, position, signal));
    return { messages, problems };
  },

  'message.tail': (call) => {
    const { managed, params, query, signal } = call;
    const topic = findTopic(managed, params);
    const { partition, maxValueBytes } = query;
    if (partition !== undefined && !topic.partition(partition))
      throw invalidField('partition', `${params.topic} has no partition ${partition}.`);
    // An expression or a pattern may be slow, and must not hold up other people's pages.
    const reader = readerFor(call, query, query.filter || query.regex ? 'bulk' : 'quick');
    const { stream, log } = managed.cluster;
    const isLog = log && (topic.queue?.queue.type ?? 'stream') === 'stream';
    return stream && !isLog
      ? tailStream(stream, reader, { maxValueBytes, signal })
      : tailLog(reader, { partition, maxValueBytes, signal });
  },
} satisfies Partial<Operations>;
