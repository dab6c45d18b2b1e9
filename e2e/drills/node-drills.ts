import type { Drill, Fault, LookAlike } from './drill';
import type { Scene } from './scene';

async function killNode(scene: Scene, index: number, says: RegExp): Promise<Fault> {
  const { ids, stop, start } = scene.venue.nodes!;
  const id = ids[index]!;
  await stop(id, 'abruptly');
  return {
    rule: 'node_down',
    subject: `node ${id}`,
    says,
    advises: /^Start it again/,
    repair: () => start(id),
  };
}

const rollingRestart: LookAlike = {
  name: 'a rolling restart of the nodes',
  exclusive: true,
  async run(scene) {
    const { ids, stop, start } = scene.venue.nodes!;
    for (const id of ids) {
      await stop(id, 'gracefully');
      await scene.sleep(2000);
      await start(id);
      await scene.untilNodesAreWell();
    }
  },
};

/** In this order, since the last of each kind leaves its cluster weaker. */
export const nodeDrills: Drill[] = [
  { ...rollingRestart, needs: ['replication'] },
  {
    name: 'a node dies',
    needs: ['replication'],
    exclusive: true,
    stage: (scene) => killNode(scene, 1, /holds a copy of \d+ partitions\.$/),
  },
  {
    name: 'a node dies with the only copy of a partition',
    needs: ['replication'],
    exclusive: true,
    async stage(scene) {
      await scene.create({ partitions: 3, replicas: 1 });
      await scene.sleep(3000);
      return killNode(scene, 2, /1 partition cannot take writes/);
    },
  },
  { ...rollingRestart, needs: ['separateQueues'] },
  {
    name: 'a node with queues of its own dies',
    needs: ['separateQueues'],
    exclusive: true,
    stage: (scene) => killNode(scene, 0, /out of reach/),
  },
  {
    name: 'a node is lost for good, and retired',
    needs: ['separateQueues'],
    exclusive: true,
    async stage(scene) {
      const { ids, retire } = scene.venue.nodes!;
      return {
        ...(await killNode(scene, 1, /out of reach/)),
        advises: /retire it/,
        repair: () => retire!(ids[1]!),
      };
    },
  },
];
