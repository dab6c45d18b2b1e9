import {
  type Broker,
  type Channel,
  chooseHeld,
  committed,
  discardHeld,
  fateOf,
  firstAtTime,
  listHeld,
  type Partition,
  requeueHeld,
} from '@/lib/broker';
import { totalBytes } from '@/lib/support/bytes';
import { Refusal } from '@/lib/support/refusal';
import { nextOffset } from '@/lib/wire/records/batch';
import type { LocalFacets } from './thread-protocol';
import { adminFacets } from './admin-facets';

/** The Cluster interface over the engine. It runs in the broker's thread. */
export function brokerFacets(broker: Broker): LocalFacets {
  const { topics, groups, controller } = broker;
  const channel = (topic: string, name: string): Channel => topics.require(topic).channels.require(name);
  return {
    topics: {
      create: async (topic) => void (await topics.create(topic, 'console')),
      delete: (topic) => topics.delete(topic),
      publish: (topic, messages) => topics.require(topic).publisher.publish(messages),
    },
    emptying: { empty: (topic, bound) => topics.require(topic).empty(bound?.ends) },
    partitions: { grow: (topic, total) => topics.require(topic).grow(total) },
    topicConfig: {
      describe: (topic) => topics.require(topic).describeConfig(),
      alter: (topic, changes) => topics.require(topic).alterConfig(changes),
    },
    pausing: { setPaused: (topic, paused) => topics.require(topic).setPaused(paused) },
    log: logFacet(broker),
    ...adminFacets(broker),
    channels: {
      create: async (topic, name, options) =>
        void (await topics.require(topic).channels.create(name, options)),
      delete: (topic, name) => topics.require(topic).channels.delete(name),
      empty: (topic, name, bound) => channel(topic, name).empty(bound?.ends),
      setPaused: (topic, name, paused) => channel(topic, name).setPaused(paused),
    },
    channelPolicies: {
      update: (topic, name, changes) => channel(topic, name).update(changes),
      async rewind(topic, name, to, { dryRun }) {
        const partitions = await channel(topic, name).rewind(to, dryRun);
        return {
          partitions,
          replayed: partitions.reduce((sum, { before, after }) => sum + before - after, 0),
        };
      },
    },
    heldMessages: {
      list: (topic, name, query) => listHeld(channel(topic, name), query),
      choose: (topic, name, selection) => chooseHeld(channel(topic, name), selection),
      requeue: (topic, name, selection, delayMs) => requeueHeld(channel(topic, name), selection, delayMs),
      discard: (topic, name, selection) => discardHeld(channel(topic, name), selection),
      trace(name, position) {
        const topic = topics.require(name);
        topic.partition(position.partition);
        return [...topic.channels].map((each) => ({ channel: each.name, state: fateOf(each, position) }));
      },
    },
    groups: {
      setOffsets: (group, offsets) => groups.setOffsets(group, offsets),
      delete: (group) => groups.delete(group),
    },
    groupPausing: { setPaused: (group, paused) => groups.setPaused(group, paused) },
    elections: { electPreferred: () => controller.electPreferred() },
    nodeControl: {
      stop: (node) => controller.stop(node),
      start: (node) => controller.start(node),
      slowDown: (node, delayMs) => controller.slowDown(node, delayMs),
      forceElection: (topic, id, { dryRun }) =>
        controller.forceElection(topics.require(topic).partition(id), dryRun),
      backUp: async (directory) => ({ bytes: await broker.backUp(directory) }),
    },
  };
}

function logFacet({ topics, clock, slices }: Broker): LocalFacets['log'] {
  return {
    identify: (topic) => topics.require(topic).id,
    ranges: (topic) =>
      topics
        .require(topic)
        .partitions.filter(({ leader }) => leader)
        .map(({ id, startOffset, stableOffset, highWatermark }) => ({
          partition: id,
          startOffset,
          endOffset: stableOffset,
          heldBack: highWatermark - stableOffset,
        })),

    async offsetAt(topic, id, timestampMs) {
      const partition = topics.require(topic).partition(id);
      return (await firstAtTime(partition, timestampMs, committed))?.offset ?? partition.stableOffset;
    },

    async read(topic, id, offset, maxBytes) {
      await slices.pause();
      const partition = topics.require(topic).partition(id);
      if (offset < partition.startOffset)
        throw new Refusal('offset_out_of_range', `The partition starts at offset ${partition.startOffset}.`);
      const read = committed.read(partition, offset, maxBytes);
      // A buffer of its own, which the other thread takes over without a second copy.
      const batches = Buffer.allocUnsafeSlow(totalBytes(read));
      read.reduce((at, batch) => at + batch.copy(batches, at), 0);
      return { batches, nextOffset: read.length > 0 ? nextOffset(read.at(-1)!) : offset };
    },

    async waitBeyond(name, positions, timeoutMs) {
      const topic = topics.require(name);
      const marks = positions.map(({ partition, offset }): [Partition, number] => [
        topic.partition(partition),
        offset,
      ]);
      const isBeyond = ([{ closed, leader, stableOffset }, offset]: [Partition, number]): boolean =>
        closed || (leader !== null && stableOffset > offset);
      if (marks.some(isBeyond)) return;
      let cancels: (() => void)[] = [];
      await new Promise<void>((resolve) => {
        cancels = [
          clock.after(timeoutMs, resolve),
          ...marks.map((mark) => mark[0].watch(() => isBeyond(mark) && resolve())),
        ];
      });
      for (const cancel of cancels) cancel();
    },
  };
}
