/** Drills that need Kafka Connect, or Kafka's own transaction log. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { FILE_SINK } from '../peers/support/companions';
import { hangTransaction } from '../peers/support/hanging-transaction';
import type { Sluice } from '../support/sluice';
import { type Drill, POISON } from './drill';
import type { Scene } from './scene';

export function estateDrills(
  { api }: Sluice,
  cluster: string,
  { brokers, directory }: { brokers: string[]; directory: string },
): Drill[] {
  async function startSink(scene: Scene, file = join(directory, scene.prefix)) {
    const target = { cluster, connect: 'default', connector: `${scene.prefix}sink` };
    await scene.create();
    await api.call('connector.save', {
      ...target,
      body: { config: { 'connector.class': FILE_SINK, topics: scene.topic, file } },
    });
    scene.every(1000, () => scene.venue.send(scene.topic, ['{"n":1}']));
    return { target, subject: `connector default/${target.connector}` };
  }

  return [
    {
      name: 'a sink fails on a message that it cannot convert',
      async stage(scene) {
        const { target, subject } = await startSink(scene);
        await scene.sleep(15_000);
        await scene.venue.send(scene.topic, ['{"n":2}', POISON]);
        return {
          rule: 'connector_failed',
          subject,
          says: /JsonParseException/,
          advises: /Skip that message|restart/,
          repair: () => api.call('connector.skip', target),
        };
      },
    },
    {
      name: 'a sink cannot reach its destination',
      async stage(scene) {
        const missing = join(directory, `${scene.prefix}missing`);
        const { target, subject } = await startSink(scene, join(missing, 'out'));
        return {
          rule: 'connector_failed',
          subject,
          says: /NoSuchFileException/,
          advises: /restart the failed tasks/,
          async repair() {
            mkdirSync(missing);
            await api.call('connector.restart', { ...target, body: { onlyFailed: true } });
          },
        };
      },
    },
    {
      name: 'a transaction hangs, unknown to its coordinator',
      async stage(scene) {
        await scene.healthy();
        const producer = await hangTransaction(brokers, `${scene.prefix}late`, scene.topic);
        return {
          rule: 'open_transaction',
          subject: `topic ${scene.topic}`,
          says: /late" has been open/,
          advises: /never time out\. Abort it/,
          repair: () => api.call('transaction.abort', { cluster, producer }),
        };
      },
    },
    {
      name: 'a sink whose tasks are restarted now and then',
      async run(scene) {
        const { target } = await startSink(scene);
        await scene.sleep(15_000);
        scene.every(90_000, () => api.call('connector.restart', { ...target, body: { onlyFailed: false } }));
      },
    },
  ];
}
