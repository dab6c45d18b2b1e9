import type { LossPreview } from '@/lib/model/api/values';
import { counted } from '@/lib/support/words';
import type { ChannelTracker } from '@/lib/monitor/collecting/channel-tracker';
import { sumKnown } from '@/lib/monitor/collecting/meter';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';

export function messagesInWords(messages: number | null, upperBound: boolean): string {
  return messages === null
    ? 'an unknown number of messages'
    : `${upperBound ? 'up to ' : ''}${counted(messages, 'message')}`;
}

function unfinished({ snapshot: { depth, inFlight, deferred, dead } }: ChannelTracker): number {
  return depth + inFlight + deferred + (dead ?? 0);
}

export function topicLoss(topic: TopicTracker, verb: 'Emptying' | 'Deleting'): LossPreview {
  const { name, partitions, compacted, sizeBytes, held } = topic.snapshot;
  const channels = [...topic.channels.values()];
  const consumers = [
    ...channels.map((channel) => ({
      kind: 'channel' as const,
      name: channel.subject.name,
      unread: unfinished(channel),
    })),
    ...topic.groups.map((group) => ({
      kind: 'group' as const,
      name: group.subject.name,
      unread: group.rowFor(topic).lag,
    })),
  ];
  // Without a log, each channel has a copy of its own.
  const messages =
    partitions.length > 0 ? topic.messages : (held ?? 0) + (sumKnown(channels, unfinished) ?? 0);
  const behind = consumers.filter(({ unread }) => unread !== 0).length;
  const unread =
    behind > 0
      ? ` ${counted(behind, 'consumer')} ${behind === 1 ? 'has' : 'have'} yet to finish some of them.`
      : '';
  return {
    summary: `${verb} ${name} drops ${messagesInWords(messages, compacted)}.${unread}`,
    messages,
    upperBound: compacted,
    sizeBytes,
    partitions: partitions.map(({ id, startOffset, endOffset }) => ({
      topic: name,
      partition: id,
      messages: startOffset === null || endOffset === null ? null : endOffset - startOffset,
    })),
    consumers,
  };
}

export function channelLoss(
  channel: ChannelTracker,
  verb: string,
  messages = unfinished(channel),
  upperBound = channel.snapshot.depthIsUpperBound,
): LossPreview {
  const { name, topic } = channel.subject;
  return {
    summary: `${verb} ${topic}/${name} drops ${messagesInWords(messages, upperBound)} that it has not finished. Other consumers keep theirs.`,
    messages,
    upperBound,
    sizeBytes: null,
    partitions: [],
    consumers: [{ kind: 'channel', name, unread: messages }],
  };
}
