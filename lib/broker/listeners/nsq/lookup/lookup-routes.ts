import type { Topic } from '@/lib/broker/engine/topics/topic';
import { joinAddress } from '@/lib/support/address';
import { createChannel, createTopic } from '../http/admin-routes';
import { required, topicAndChannel, validName } from '../http/arguments';
import { HttpError } from '../../http/http-error';
import type { Routes } from '../http/router';
import { NSQ_VERSION } from '../limits';
import { sortedByName, type NsqService } from '../service';

const TOMBSTONE_MS = 45_000;

/** nsqlookupd's HTTP API, for a cluster whose one nsqd is this broker. */
export function lookupRoutes(service: NsqService): Routes {
  const hiddenUntilMs = new WeakMap<Topic, number>();
  const isHidden = (topic: Topic): boolean => performance.now() < (hiddenUntilMs.get(topic) ?? 0);
  const channelsOf = (topic: Topic | undefined): string[] =>
    sortedByName(topic?.channels ?? []).map(({ name }) => name);
  const { producer } = service;
  const self = (): object => ({
    remote_address: joinAddress(producer.broadcast_address, producer.tcp_port),
    ...producer,
  });

  return {
    'GET /ping': () => 'OK',
    'GET /info': () => ({ version: NSQ_VERSION }),
    'GET /lookup': ({ query, caller }) => {
      const name = required(query, 'topic');
      // The same for every name. The TCP port then asks for the token.
      if (!caller.sees(name)) return { channels: [], producers: [self()] };
      const topic = service.find(name);
      if (!topic) throw new HttpError(404, 'TOPIC_NOT_FOUND');
      return { channels: channelsOf(topic), producers: isHidden(topic) ? [] : [self()] };
    },
    'GET /topics': ({ caller }) => ({ topics: service.topicsSeenBy(caller).map(({ name }) => name) }),
    'GET /channels': ({ query }) => ({ channels: channelsOf(service.find(required(query, 'topic'))) }),
    'GET /nodes': ({ caller }) => {
      const topics = service.topicsSeenBy(caller);
      return {
        producers: [{ ...self(), topics: topics.map(({ name }) => name), tombstones: topics.map(isHidden) }],
      };
    },

    'POST /topic/create': ({ query, caller }) => createTopic(service, caller, validName(query, 'topic')),
    'POST /channel/create': async ({ query, caller }) => {
      const names = topicAndChannel(query);
      if (!service.find(names.topic)) await createTopic(service, caller, names.topic);
      await createChannel(service, caller, names);
    },
    // On nsqlookupd these two forget a name and touch no message, so here they have nothing to do.
    'POST /topic/delete': ({ query }) => void required(query, 'topic'),
    'POST /channel/delete': ({ query }) => {
      const { topic, channel } = topicAndChannel(query);
      if (!service.find(topic)?.channels.get(channel)) throw new HttpError(404, 'CHANNEL_NOT_FOUND');
    },
    'POST /topic/tombstone': async ({ query, caller }) => {
      const topic = service.find(required(query, 'topic'));
      if (required(query, 'node') !== `${producer.broadcast_address}:${producer.http_port}` || !topic) return;
      await caller.audited({ action: 'topic.tombstone', topic: topic.name }, () =>
        hiddenUntilMs.set(topic, performance.now() + TOMBSTONE_MS),
      );
    },
  };
}
