import { join, resolve } from 'node:path';
import { usableBytes } from '@/lib/support/disk-space';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { nextOffset } from '@/lib/wire/records/batch';
import { defaultNodeDirectory, writeManifest } from './catalog/data-directory';
import { encodeState, statePath, tableIn } from './catalog/state-file';
import type { StateStore } from './catalog/state-store';
import type { Clock } from './clock';
import { Log } from './log/log';
import type { Controller } from './replication/controller';
import { type Partition, partitionKey, type PartitionRecord } from './replication/partition';
import { logDirectory } from './replication/replica';
import { totalBytes } from '@/lib/support/bytes';
import { type Disk, replaceWhole } from './storage/disk';
import { Volume } from './storage/volume';
import type { Topics } from './topics/topics';

const COPY_BYTES = 4 * 1024 * 1024;

interface Source {
  clock: Clock;
  controller: Controller;
  store: StateStore;
  topics: Topics;
}

/**
 * Writes the broker as it is at one moment into an empty directory: every partition once, on its
 * preferred node, from which the others copy it at the first start. The catalogue comes last, so an
 * unfinished backup refuses to start. Gives the bytes of messages copied.
 */
export async function backUp(broker: Source, disk: Disk, target: string): Promise<number> {
  const directory = resolve(target);
  if (disk.list(directory).length > 0)
    throw new Refusal('conflict', `${directory} is not empty. Name a new directory.`);
  const { clock, controller, store, topics } = broker;

  for (const topic of topics) topic.saveWithCursors();
  const entries = store.export();
  for (const table of ['stoppedNodes', 'nodeChanges', 'deletedTopics']) entries.delete(table);
  const copies = [...topics.partitionsOnDisk()].map((partition) => {
    partition.checkOnline();
    // After a crash, and until enough replicas are back, the mark may lie below what was acknowledged.
    const record = { ...structuredClone(partition.toRecord()), highWatermark: partition.leader!.flushedEnd };
    const key = partitionKey(partition.topic.id, partition.id);
    const node = record.replicas[0]!;
    const isr = record.highWatermark > record.keptFrom ? [node] : record.replicas;
    tableIn(entries, 'partitions').set(key, JSON.stringify({ ...record, isr, leader: node }));
    return { partition, record, key, nodeDirectory: defaultNodeDirectory(directory, node) };
  });

  checkRoom(
    disk,
    directory,
    copies.reduce((sum, { partition }) => sum + partition.leader!.log!.sizeBytes, 0),
  );

  let bytes = 0;
  try {
    for (const { partition, record, key, nodeDirectory } of copies) {
      if (record.highWatermark === record.keptFrom) continue;
      bytes += await new Promise<number>((resolve, reject) => {
        const volume = new Volume(clock, disk, nodeDirectory, reject);
        copy(partition, record, volume, logDirectory(nodeDirectory, key)).then(resolve, (error: Error) =>
          clock.soon(() => reject(error)),
        );
      });
    }
    const members = controller.nodes.map(({ id }) => id);
    const state = encodeState(store.clusterId, 1, entries);
    for (const id of members) replaceWhole(disk, statePath(defaultNodeDirectory(directory, id)), state);
    writeManifest(disk, directory, {
      clusterId: store.clusterId,
      nodes: members.length,
      members,
      generation: 1,
    });
  } catch (error) {
    throw new Refusal('conflict', `The backup in ${directory} is incomplete. ${messageOf(error)}`);
  } finally {
    disk.release(directory);
  }
  return bytes;
}

/** A backup that filled the broker's own disk would take its nodes down. */
function checkRoom(disk: Disk, directory: string, bytes: number): void {
  const probe = join(directory, 'probe');
  try {
    disk.write(probe, 0, [Buffer.alloc(1)]);
    disk.remove(probe);
  } catch (error) {
    throw new Refusal('conflict', `${directory} cannot be written to. ${messageOf(error)}`);
  }
  if (bytes <= usableBytes(disk.space(directory))) return;
  throw new Refusal(
    'disk_full',
    `The backup needs ${Math.ceil(bytes / 1024 ** 2)} MiB, which would leave the disk of ${directory} nearly full. Name a directory on another.`,
  );
}

async function copy(
  partition: Partition,
  record: PartitionRecord,
  volume: Volume,
  directory: string,
): Promise<number> {
  const log = new Log(volume, directory, record.keptFrom);
  let bytes = 0;
  for (let offset = record.keptFrom; offset < record.highWatermark;) {
    const batches = partition.read(offset, COPY_BYTES, record.highWatermark);
    for (const batch of batches) log.append(batch, partition.topic.settings.segmentBytes);
    await new Promise<void>((resolve) => volume.afterFlush(resolve));
    offset = nextOffset(batches.at(-1)!);
    bytes += totalBytes(batches);
  }
  log.saveIndexes(Infinity, true);
  volume.close();
  return bytes;
}
