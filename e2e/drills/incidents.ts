import { type Fault, type Incident, POISON } from './drill';
import type { Consumer, Scene } from './scene';

/** Follows the advice: stops the consumer, skips the message that the finding names, and starts it again. */
function stuckOn(scene: Scene, consumer: Consumer, place: RegExp, topics = [scene.topic]): Fault {
  return {
    rule: 'consumer_stuck',
    subject: scene.subject,
    says: place,
    advises: /Skip that message/,
    async repair({ stuckOn: at }) {
      await consumer.stop();
      await scene.venue.skip(scene.consumer, at!);
      await scene.consume({}, topics);
    },
  };
}

function stopped(scene: Scene): Fault {
  return {
    rule: 'no_consumers',
    subject: scene.subject,
    says: /No client is connected/,
    advises: /^Start its consumer/,
    repair: () => scene.consume(),
  };
}

export const incidents: Incident[] = [
  {
    name: 'a consumer hangs',
    async stage(scene) {
      const { behaviour } = await scene.healthy();
      behaviour.hung = true;
      return {
        rule: 'consumer_stuck',
        subject: scene.subject,
        says: /no progress/,
        advises: /its (clients|log)/,
        repair: async () => (behaviour.hung = false),
      };
    },
  },
  {
    name: 'a consumer stops',
    async stage(scene) {
      await (await scene.healthy()).stop();
      return stopped(scene);
    },
  },
  {
    name: "a consumer stops, under an operator's own rule",
    async stage(scene) {
      scene[scene.venue.consumerKind === 'queue' ? 'topic' : 'consumer'] = `${scene.prefix}watched`;
      // A trickle, since with more, the rule would also be right to page at each failover.
      await (await scene.healthy(1)).stop();
      await scene.send(100);
      return { ...stopped(scene), pagesAs: 'threshold' };
    },
  },
  {
    name: 'a consumer is too slow',
    withinMs: 90_000,
    async stage(scene) {
      const { behaviour } = await scene.healthy(10);
      behaviour.perSecond = 5;
      return {
        rule: 'consumer_falling_behind',
        subject: scene.subject,
        says: /backlog grew/,
        advises: /Add consumers/,
        repair: async () => (behaviour.perSecond = undefined),
      };
    },
  },
  {
    name: 'a poison message',
    needs: ['groups'],
    async stage(scene) {
      const consumer = await scene.healthy(6, { partitions: 3 });
      await scene.venue.send(scene.topic, [POISON], 1);
      return stuckOn(scene, consumer, /offset [1-9]\d* of .*, partition 1\./);
    },
  },
  {
    name: 'a poison message is the first of a new group',
    needs: ['groups'],
    async stage(scene) {
      await scene.create({ partitions: 2 });
      await scene.venue.send(scene.topic, [POISON], 1);
      await scene.send(19, 1);
      await scene.send(20, 0);
      return stuckOn(scene, await scene.consume(), /20 messages.*offset 0 of .*, partition 1\.$/);
    },
  },
  {
    name: 'a poison message is the first of a new partition',
    needs: ['groups'],
    async stage(scene) {
      await scene.create();
      const before = await scene.consume();
      scene.feed(2, { partition: 0 });
      await scene.sleep(10_000);
      await scene.venue.addPartitions(scene.topic, 2);
      await before.stop();
      const consumer = await scene.consume();
      await scene.venue.send(scene.topic, [POISON, 'work', 'work'], 1);
      return stuckOn(scene, consumer, /offset 0 of .*, partition 1\.$/);
    },
  },
  {
    name: 'a group is stuck on one of its two topics',
    needs: ['groups'],
    async stage(scene) {
      const topics = [scene.topic, `${scene.prefix}other`];
      for (const topic of topics) await scene.create({}, topic);
      const consumer = await scene.consume({}, topics);
      for (const topic of topics) scene.feed(3, { topic });
      await scene.sleep(10_000);
      await scene.venue.send(topics[1]!, [POISON]);
      return stuckOn(scene, consumer, /of \S+other, partition 0/, topics);
    },
  },
  {
    name: 'messages expire unread',
    needs: ['groups'],
    async stage(scene) {
      await scene.create();
      const consumer = await scene.consume();
      await scene.send(10);
      await scene.sleep(8000);
      await consumer.stop();
      await scene.send(90);
      await scene.venue.expire!(scene.topic);
      return {
        rule: 'messages_expired',
        subject: scene.subject,
        says: /^90 messages of /,
        advises: /retention/,
        repair: () => scene.consume().then(() => scene.send(1)),
      };
    },
  },
  {
    name: 'a member crashes again and again',
    needs: ['groups'],
    withinMs: 180_000,
    async stage(scene) {
      await scene.healthy(4, { partitions: 2 });
      const stopCrashing = scene.every(12_000, async () => {
        const member = await scene.consume();
        await scene.sleep(4000);
        await member.stop();
      });
      return {
        rule: 'rebalance_loop',
        subject: scene.subject,
        says: /rebalanced \d+ times/,
        advises: /crashes/,
        repair: stopCrashing,
      };
    },
  },
  {
    name: 'one key carries the traffic',
    needs: ['groups'],
    withinMs: 90_000,
    async stage(scene) {
      await scene.create({ partitions: 3 });
      const flow = scene.feed(300, { partition: 2 });
      return {
        rule: 'hot_partition',
        subject: `topic ${scene.topic}`,
        says: /^Partition 2 /,
        advises: /keys/,
        repair: async () => (flow.perSecond = 0),
      };
    },
  },
  {
    name: 'a transaction stays open',
    needs: ['transactions'],
    async stage(scene) {
      await scene.healthy();
      const commit = await scene.venue.openTransaction!(`${scene.prefix}payments`, scene.topic);
      return {
        rule: 'open_transaction',
        subject: `topic ${scene.topic}`,
        says: /payments" has been open for \d.*topic\/0 from offset \d+\. It blocks the group/,
        advises: /leave their offsets alone/,
        repair: commit,
      };
    },
  },
  {
    name: 'every delivery fails',
    needs: ['channels'],
    async stage(scene) {
      const { behaviour } = await scene.healthy(1);
      behaviour.failing = true;
      return {
        rule: 'retry_storm',
        subject: scene.subject,
        says: /requeued or time out/,
        advises: /repair its consumers/,
        repair: async () => (behaviour.failing = false),
      };
    },
  },
  {
    name: 'messages run out of attempts',
    needs: ['deadLetters'],
    async stage(scene) {
      await scene.healthy(10, { maxAttempts: 2 });
      const repair = scene.every(5000, () => scene.venue.send(scene.topic, [POISON]));
      return {
        rule: 'dead_letters_growing',
        subject: scene.subject,
        says: /dead letter/,
        advises: /requeue or replay them/,
        repair,
      };
    },
  },
  {
    name: 'a topic is left paused',
    needs: ['topicPausing'],
    async stage(scene) {
      await scene.healthy();
      await scene.venue.pauseTopic(scene.topic, true);
      return {
        rule: 'paused_backlog',
        subject: `topic ${scene.topic}`,
        says: /has grown from \d+ to \d+ messages/,
        advises: /^Resume the topic/,
        repair: () => scene.venue.pauseTopic(scene.topic, false),
      };
    },
  },
  {
    name: 'a consumer is left paused',
    needs: ['consumerPausing'],
    async stage(scene) {
      await scene.healthy();
      await scene.venue.pauseConsumer(scene.topic, scene.consumer, true);
      return {
        rule: 'paused_backlog',
        subject: scene.subject,
        says: /has grown from \d+ to \d+ messages/,
        advises: /^Resume the (channel|group)/,
        repair: () => scene.venue.pauseConsumer(scene.topic, scene.consumer, false),
      };
    },
  },
];
