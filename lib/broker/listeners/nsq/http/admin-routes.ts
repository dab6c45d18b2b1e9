import type { AuditAction } from '@/lib/model/audit-actions';
import type { Channel } from '@/lib/broker/engine/channels/channel';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { Caller } from '../../auth/caller';
import type { NsqService } from '../service';
import { required, topicAndChannel, validName } from './arguments';
import { HttpError } from '../../http/http-error';
import type { Call, Routes } from './router';

type Route = (call: Call) => Promise<void>;

export function adminRoutes(service: NsqService): Routes {
  const onTopic =
    (action: AuditAction, work: (topic: Topic) => Promise<void>, nameIn = required): Route =>
    ({ query, caller }) => {
      const topic = nameIn(query, 'topic');
      return caller.audited({ action, topic }, () => work(existingTopic(service, topic)));
    };
  const onChannel =
    (action: AuditAction, work: (channel: Channel) => Promise<void>): Route =>
    ({ query, caller }) => {
      const names = topicAndChannel(query);
      return caller.audited({ action, ...names }, () => {
        const channel = existingTopic(service, names.topic).channels.get(names.channel);
        if (!channel) throw new HttpError(404, 'CHANNEL_NOT_FOUND');
        return work(channel);
      });
    };
  const checkedName = (query: URLSearchParams): string => validName(query, 'topic', 'INVALID_TOPIC');

  return {
    'POST /topic/create': ({ query, caller }) => createTopic(service, caller, checkedName(query)),
    'POST /topic/delete': onTopic('topic.delete', ({ name }) => service.broker.topics.delete(name)),
    'POST /topic/empty': onTopic('topic.empty', (topic) => topic.discardHeld(), checkedName),
    'POST /topic/pause': onTopic('topic.pause', (topic) => topic.setPaused(true)),
    'POST /topic/unpause': onTopic('topic.resume', (topic) => topic.setPaused(false)),
    'POST /channel/create': ({ query, caller }) => createChannel(service, caller, topicAndChannel(query)),
    'POST /channel/delete': onChannel('channel.delete', ({ topic, name }) =>
      existingTopic(service, topic.name).channels.delete(name),
    ),
    'POST /channel/empty': onChannel('channel.empty', (channel) => channel.empty()),
    'POST /channel/pause': onChannel('channel.pause', (channel) => channel.setPaused(true)),
    'POST /channel/unpause': onChannel('channel.resume', (channel) => channel.setPaused(false)),
  };
}

export function createTopic(service: NsqService, caller: Caller, topic: string): Promise<void> {
  return caller.audited({ action: 'topic.create', topic }, async () => void (await service.openTopic(topic)));
}

export function createChannel(
  service: NsqService,
  caller: Caller,
  names: { topic: string; channel: string },
): Promise<void> {
  return caller.audited(
    { action: 'channel.create', ...names },
    async () => void (await existingTopic(service, names.topic).channels.ensure(names.channel)),
  );
}

function existingTopic(service: NsqService, name: string): Topic {
  const topic = service.find(name);
  if (!topic) throw new HttpError(404, 'TOPIC_NOT_FOUND');
  return topic;
}
