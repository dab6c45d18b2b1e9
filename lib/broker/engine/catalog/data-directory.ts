import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { Refusal } from '@/lib/support/refusal';
import { logsDirectory } from '../replication/replica';
import { type Disk, readWhole, replaceWhole } from '../storage/disk';
import { migrations } from './formats';
import { readStateCopy, type StateCopy } from './state-file';

const DEFAULT_NODES = 3;
const MAX_NODES = 16;

/** `sluice.json`. It records which nodes last ran, and so whose copies of the state are current. */
export interface Manifest {
  format: number;
  clusterId: string;
  nodes: number;
  members: number[];
  generation: number;
}

export type StorageSettings = Pick<
  BrokerSettings,
  'dataDirectory' | 'nodes' | 'nodeDirectories' | 'trustNode'
>;

export interface FoundState {
  manifest: Manifest | null;
  nodeDirectories: string[];
  state: Omit<StateCopy, 'damaged'>;
  /** Nodes whose files are missing or older than they should be. */
  distrusted: Set<number>;
}

export function defaultNodeDirectory(dataDirectory: string, id: number): string {
  return resolve(dataDirectory, `node-${id}`);
}

export function writeManifest(disk: Disk, dataDirectory: string, manifest: Omit<Manifest, 'format'>): void {
  const text = JSON.stringify({ ...manifest, format: migrations.latestFormat });
  replaceWhole(disk, manifestPath(dataDirectory), Buffer.from(`${text}\n`));
}

/** Picks the copy of the state to start from, or refuses. It changes nothing on disk. */
export function findState(disk: Disk, settings: StorageSettings): FoundState {
  const manifest = readManifest(disk, settings.dataDirectory);
  const nodeDirectories = listNodeDirectories(disk, settings, manifest);
  const copies = nodeDirectories.map((directory) => attempt(() => readStateCopy(disk, directory)));
  const clusterId = manifest?.clusterId ?? copies.find(Boolean)?.clusterId;
  const foreign = copies.findIndex((copy) => copy && copy.clusterId !== clusterId);
  if (foreign >= 0) {
    throw refusal(
      `${nodeDirectories[foreign]} belongs to another data directory. Check --data-dir and --node-dir.`,
    );
  }

  // A first start that was cut short leaves at most a first generation, on which nothing relied.
  const wasUsed = (directory: string, index: number): boolean =>
    (copies[index]?.generation ?? 0) > 1 ||
    Boolean(attempt(() => disk.list(logsDirectory(directory)).length));
  if (!manifest && !nodeDirectories.some(wasUsed)) {
    const state = {
      clusterId: clusterId ?? randomBytes(16).toString('base64url'),
      generation: 0,
      entries: new Map(),
    };
    return { manifest, nodeDirectories, state, distrusted: new Set() };
  }

  const state = settings.trustNode ? trustedCopy(copies, settings.trustNode) : currentCopy(copies, manifest);
  if (!state) throw refusal(explainNoCurrentCopy(copies));
  const isBehind = (copy: StateCopy | null): boolean => !copy || copy.generation < state.generation - 1;
  const distrusted = new Set(copies.flatMap((copy, index) => (isBehind(copy) ? [index + 1] : [])));
  const generation = Math.max(manifest?.generation ?? 0, ...copies.map((copy) => copy?.generation ?? 0));
  return { manifest, nodeDirectories, state: { ...state, generation }, distrusted };
}

function currentCopy(copies: (StateCopy | null)[], manifest: Manifest | null): StateCopy | undefined {
  const isIntact = (copy: StateCopy | null): copy is StateCopy => copy !== null && !copy.damaged;
  const current = manifest
    ? copies
        .filter((_, index) => manifest.members.includes(index + 1))
        .filter(isIntact)
        .filter(({ generation }) => generation >= manifest.generation)
    : copies.every(isIntact)
      ? copies
      : [];
  return current.toSorted((a, b) => b.generation - a.generation)[0];
}

function trustedCopy(copies: (StateCopy | null)[], node: number): StateCopy {
  const copy = copies[node - 1];
  if (!copy) throw refusal(`--trust-node ${node}: that node has no readable copy of the catalogue.`);
  return copy;
}

function explainNoCurrentCopy(copies: (StateCopy | null)[]): string {
  const found = copies.map((copy, index) => {
    const condition = copy
      ? `generation ${copy.generation}${copy.damaged ? ', then damage' : ''}`
      : 'unreadable';
    return `node ${index + 1}: ${condition}`;
  });
  return (
    `No copy of the catalogue is both readable and current (${found.join('; ')}). Nothing was changed. ` +
    'Bring back the missing directory or a backup, or accept an older copy with --trust-node N.'
  );
}

function listNodeDirectories(disk: Disk, settings: StorageSettings, manifest: Manifest | null): string[] {
  const { dataDirectory, nodeDirectories = {} } = settings;
  const count = manifest?.nodes ?? settings.nodes ?? DEFAULT_NODES;
  if (settings.nodes !== undefined && settings.nodes !== count) {
    throw refusal(`${dataDirectory} has ${count} nodes. Leave out --nodes, or choose another --data-dir.`);
  }
  if (!(count >= 1 && count <= MAX_NODES)) throw refusal(`--nodes must be between 1 and ${MAX_NODES}.`);
  const unknown = Object.keys(nodeDirectories).find((id) => Number(id) > count);
  if (unknown) throw refusal(`--node-dir names node ${unknown}, but there are only ${count} nodes.`);
  const directories = Array.from({ length: count }, (_, index) =>
    resolve(nodeDirectories[index + 1] ?? defaultNodeDirectory(dataDirectory, index + 1)),
  );
  if (new Set(directories).size < count) throw refusal('--node-dir gives two nodes the same directory.');
  const hasMoreNodes = !manifest && disk.list(defaultNodeDirectory(dataDirectory, count + 1)).length > 0;
  if (hasMoreNodes)
    throw refusal(`${dataDirectory} has more than ${count} nodes. Give their number with --nodes.`);
  return directories;
}

function readManifest(disk: Disk, dataDirectory: string): Manifest | null {
  const manifest = attempt(
    () => JSON.parse(readWhole(disk, manifestPath(dataDirectory)).toString()) as Manifest,
  );
  if (manifest) migrations.checkReadable(dataDirectory, manifest.format);
  return manifest;
}

function manifestPath(dataDirectory: string): string {
  return resolve(join(dataDirectory, 'sluice.json'));
}

/** What cannot be read counts as missing. */
function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

function refusal(message: string): Refusal {
  return new Refusal('conflict', message);
}
