import type { LossPreview } from '@/lib/model/api/values';
import type { NodeId } from '@/lib/model/snapshot';
import { counted, few } from '@/lib/support/words';
import type { ChannelTracker } from '@/lib/monitor/collecting/channel-tracker';
import { sumKnown } from '@/lib/monitor/collecting/meter';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';

export function messagesInWords(messages: number | null, upperBound: boolean): string {
  return messages === null
    ? 'an unknown number of messages'
    : `${upperBound ? 'up to ' : ''}${counted(messages, 'message')}`;
}

/** Null while a node that holds a share of it is silent. */
function unfinished({ snapshot }: ChannelTracker): number | null {
  const { depth, inFlight, deferred, dead, silentNodes = [] } = snapshot;
  return silentNodes.length > 0 ? null : depth + inFlight + deferred + (dead ?? 0);
}

function silenceInWords(silentNodes: NodeId[] = []): string {
  return silentNodes.length > 0
    ? ` Node ${few(silentNodes)} holds a share and does not answer, so it keeps that share.`
    : '';
}

export function topicLoss(topic: TopicTracker, verb: 'Emptying' | 'Deleting'): LossPreview {
  const { name, partitions, compacted, sizeBytes, held, silentNodes = [] } = topic.snapshot;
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
    partitions.length > 0 || silentNodes.length > 0
      ? topic.messages
      : (held ?? 0) + (sumKnown(channels, unfinished) ?? 0);
  const behind = consumers.filter(({ unread }) => unread !== 0).length;
  const unread =
    behind > 0
      ? ` ${counted(behind, 'consumer')} ${behind === 1 ? 'has' : 'have'} yet to finish some of them.`
      : '';
  return {
    summary: `${verb} ${name} drops ${messagesInWords(messages, compacted)}.${unread}${silenceInWords(silentNodes)}`,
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
    summary: `${verb} ${topic}/${name} drops ${messagesInWords(messages, upperBound)} that it has not finished. Other consumers keep theirs.${silenceInWords(channel.snapshot.silentNodes)}`,
    messages,
    upperBound,
    sizeBytes: null,
    partitions: [],
    consumers: [{ kind: 'channel', name, unread: messages }],
  };
}
