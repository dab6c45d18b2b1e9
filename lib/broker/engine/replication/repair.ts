import { totalBytes } from '@/lib/support/bytes';
import { baseOffset, fillers, leaderEpoch, nextOffset, place, recordCount } from '@/lib/wire/records/batch';
import { ignoringVolumeFailure } from '../storage/volume';
import type { ReplicatedLog } from './leadership';
import type { Replica } from './replica';

const COPY_BYTES = 1024 * 1024;

/**
 * Checked batches from one replica, which is repaired first where it is damaged. Null when the
 * replica has failed, has no room for the repair, or when the good copy may be on a node that is down.
 */
export function readRepairing(
  partition: ReplicatedLog,
  replica: Replica,
  offset: number,
  endOffset: number,
  maxBytes: number,
): Buffer[] | null {
  const read = (): Buffer[] => readChecked(partition, replica, offset, endOffset, maxBytes);
  const batches = ignoringVolumeFailure(() => {
    const found = read();
    return found.length === 0 && repair(partition, replica, offset) ? read() : found;
  });
  return batches?.length ? batches : null;
}

/** The checksum leaves the epoch out, so that is compared with the partition's history. */
function readChecked(
  { epochs }: ReplicatedLog,
  replica: Replica,
  offset: number,
  endOffset: number,
  maxBytes: number,
): Buffer[] {
  const batches = replica.log!.read(offset, endOffset, maxBytes);
  const firstBad = batches.findIndex((batch) => leaderEpoch(batch) !== epochs.epochAt(nextOffset(batch) - 1));
  return firstBad < 0 ? batches : batches.slice(0, firstBad);
}

/** Writes the damaged segment afresh from its intact batches and the other replicas' copies of the rest. */
function repair(partition: ReplicatedLog, replica: Replica, offset: number): boolean {
  const log = replica.log!;
  const stretch = log.stretchAt(offset);
  if (!replica.node.takeRoom(stretch.segment?.sizeBytes ?? 0)) return false;
  const epochAt = (at: number): number => partition.epochs.epochAt(at);
  const own = (stretch.segment?.salvage() ?? [])
    .map(({ batch }) => batch)
    .filter((batch) => baseOffset(batch) < stretch.to);
  const peers = partition.replicas.filter((peer) => peer !== replica);
  const batches: Buffer[] = [];
  const lost: string[] = [];
  let next = stretch.segment ? stretch.from : partition.keptFrom;

  const add = (batch: Buffer): void => {
    if (nextOffset(batch) <= next) return;
    const startsHere = baseOffset(batch) === next || (!stretch.segment && batches.length === 0);
    if (startsHere) batches.push(place(batch, baseOffset(batch), epochAt(nextOffset(batch) - 1)));
    else batches.push(...fillers(next, nextOffset(batch), epochAt));
    next = nextOffset(batch);
  };
  const fillTo = (end: number): boolean => {
    while (next < end) {
      const from = Math.max(next, partition.keptFrom);
      const copied = from < end ? copyFromPeers(partition, peers, from, end) : [];
      if (copied === null) return false;
      const resumesAt = copied[0] ? baseOffset(copied[0]) : end;
      if (from < resumesAt) lost.push(`${from} to ${resumesAt - 1}`);
      fillers(next, resumesAt, epochAt).forEach(add);
      for (const batch of copied) {
        // A peer that has compacted more may have one filler for offsets that this copy still holds.
        if (recordCount(batch) === 0) fillers(next, Math.min(nextOffset(batch), end), epochAt).forEach(add);
        else add(batch);
      }
    }
    return true;
  };

  for (const batch of own) {
    if (!fillTo(baseOffset(batch))) return false;
    add(batch);
  }
  if (!fillTo(stretch.to)) return false;

  if (!replica.node.takeRoom(totalBytes(batches))) return false;
  stretch.segment?.setAside(0);
  log.replace(stretch, batches);
  const node = replica.node.id;
  partition.report(
    lost.length > 0
      ? { kind: 'damage', node, message: `Offsets ${lost.join(', ')} are lost: no copy of them is intact.` }
      : {
          kind: 'repair',
          node,
          message: `Node ${node}'s copy was damaged near offset ${offset}, and is repaired.`,
        },
  );
  return true;
}

/** The batches from the offset on, or else the first after it that any replica has; null when one that cannot be asked may have it. */
function copyFromPeers(
  partition: ReplicatedLog,
  peers: Replica[],
  offset: number,
  endOffset: number,
): Buffer[] | null {
  let allAnswered = true;
  for (const peer of peers) {
    const batches =
      peer.log &&
      ignoringVolumeFailure(() => {
        const end = peer.following
          ? endOffset
          : Math.min(endOffset, peer.agreedEnd(partition.epochs, partition.keptFrom));
        return offset < end ? readChecked(partition, peer, offset, end, COPY_BYTES) : [];
      });
    if (batches?.length) return batches;
    allAnswered &&= Boolean(batches);
  }
  return allAnswered
    ? (ignoringVolumeFailure(() => salvageFromPeers(partition, peers, offset, endOffset)) ?? null)
    : null;
}

/** A peer that is damaged at the same place may still have what comes after it. */
function salvageFromPeers(
  { epochs }: ReplicatedLog,
  peers: Replica[],
  offset: number,
  endOffset: number,
): Buffer[] {
  const fits = (batch: Buffer): boolean =>
    baseOffset(batch) >= offset &&
    nextOffset(batch) <= endOffset &&
    leaderEpoch(batch) === epochs.epochAt(nextOffset(batch) - 1);
  return peers
    .flatMap(({ log }) => log!.stretches.filter(({ from, to }) => to > offset && from < endOffset))
    .flatMap(({ segment }) => segment!.salvage().find(({ batch }) => fits(batch))?.batch ?? [])
    .sort((a, b) => baseOffset(a) - baseOffset(b))
    .slice(0, 1);
}
