import type { Cluster } from '@/lib/clusters/cluster';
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

type Verb = 'Emptying' | 'Deleting';

/** What the figures do not show: who undoes a deletion, and that an emptying cannot be held to a count. */
function aftermath(verb: Verb, what: string, clients: number, { log, channels }: Cluster): string {
  if (verb === 'Emptying')
    return log ? '' : ' This cluster can only empty all at once, so whatever arrives before then goes too.';
  if (!channels) return '';
  const connected = `${counted(clients, 'NSQ client')} ${clients === 1 ? 'is' : 'are'} connected, and will bring the ${what} back, empty, on reconnecting.`;
  const publishers = 'A publish over NSQ brings the topic back.';
  return [clients > 0 && connected, what === 'topic' && publishers]
    .map((sentence) => (sentence ? ` ${sentence}` : ''))
    .join('');
}

export function topicLoss(topic: TopicTracker, verb: Verb, cluster: Cluster): LossPreview {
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
  const clients = channels.reduce((sum, { snapshot }) => sum + snapshot.clients.length, 0);
  return {
    summary: `${verb} ${name} drops ${messagesInWords(messages, compacted)}.${unread}${silenceInWords(silentNodes)}${aftermath(verb, 'topic', clients, cluster)}`,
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

export function wholeChannelLoss(channel: ChannelTracker, verb: Verb, cluster: Cluster): LossPreview {
  const loss = channelLoss(channel, verb);
  const { dead, clients } = channel.snapshot;
  const deadLetters = dead ? ` That includes its ${counted(dead, 'dead letter')}.` : '';
  return {
    ...loss,
    summary: loss.summary + deadLetters + aftermath(verb, 'channel', clients.length, cluster),
  };
}
