import type { LookAlike } from './drill';

export const lookAlikes: LookAlike[] = [
  {
    name: 'bursts',
    async run(scene) {
      await scene.create();
      await scene.consume({ perSecond: 25 });
      scene.every(60_000, () => scene.send(500));
    },
  },
  {
    name: 'an idle topic with a message now and then',
    async run(scene) {
      await scene.create();
      await scene.consume();
      scene.every(150_000, () => scene.send(1));
    },
  },
  {
    name: 'an idle topic whose consumer has gone home',
    async run(scene) {
      await scene.create();
      const consumer = await scene.consume();
      await scene.send(5);
      await scene.sleep(10_000);
      await consumer.stop();
    },
  },
  {
    name: 'a job that reads each batch after it is loaded',
    async run(scene) {
      await scene.create();
      scene.every(120_000, async () => {
        await scene.send(300);
        await scene.sleep(15_000);
        const job = await scene.consume();
        await scene.sleep(15_000);
        await scene.untilCaughtUp();
        await job.stop();
      });
    },
  },
  {
    name: 'a job that runs twice a minute on steady traffic',
    async run(scene) {
      await scene.create();
      scene.feed(3);
      scene.every(30_000, async () => {
        const job = await scene.consume();
        await scene.sleep(5000);
        await job.stop();
      });
    },
  },
  {
    name: 'deploys that stop the only consumer for 20 seconds',
    async run(scene) {
      let consumer = await scene.healthy();
      scene.every(150_000, async () => {
        await consumer.stop();
        await scene.sleep(20_000);
        consumer = await scene.consume();
      });
    },
  },
  {
    name: 'a pause of 20 seconds',
    needs: ['topicPausing'],
    async run(scene) {
      await scene.healthy();
      await scene.venue.pauseTopic(scene.topic, true);
      await scene.sleep(20_000);
      await scene.venue.pauseTopic(scene.topic, false);
    },
  },
  {
    name: 'a commit every two minutes',
    needs: ['groups'],
    async run(scene) {
      await scene.create({ partitions: 2 });
      await scene.consume({ commitEveryMs: 120_000 });
      scene.feed(4);
    },
  },
  {
    name: 'rolling restarts of three members, with their rebalances',
    needs: ['groups'],
    async run(scene) {
      const members = [
        await scene.healthy(6, { partitions: 3 }),
        await scene.consume(),
        await scene.consume(),
      ];
      await scene.sleep(60_000);
      scene.every(200_000, async () => {
        for (const [index, member] of members.entries()) {
          await member.stop();
          await scene.sleep(5000);
          members[index] = await scene.consume();
          await scene.sleep(10_000);
        }
      });
    },
  },
  {
    name: 'a new group that starts at the end of old messages',
    needs: ['groups'],
    async run(scene) {
      await scene.create({ partitions: 2 });
      await scene.send(100);
      await scene.consume({ fromEnd: true });
      await scene.sleep(10_000);
      scene.feed(2, { partition: 0 });
    },
  },
  {
    name: 'a group that has moved to another topic',
    needs: ['groups'],
    async run(scene) {
      const topic = `${scene.prefix}successor`;
      await scene.create({}, topic);
      await (await scene.healthy()).stop();
      await scene.consume({}, [topic]);
      scene.feed(3, { topic });
    },
  },
  {
    name: 'transactions of 15 seconds, back to back',
    needs: ['transactions'],
    async run(scene) {
      await scene.healthy();
      scene.every(16_000, async () => {
        const commit = await scene.venue.openTransaction!(`${scene.prefix}export`, scene.topic);
        await scene.sleep(15_000);
        await commit();
      });
    },
  },
];
