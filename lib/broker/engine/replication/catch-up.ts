import { isRefusal } from '@/lib/support/refusal';
import { totalBytes } from '@/lib/support/bytes';
import { ignoringVolumeFailure } from '../storage/volume';
import type { ReplicatedLog } from './leadership';
import type { CatchUpStep } from './node';
import type { Replica } from './replica';

const COPY_BYTES = 2 * 1024 * 1024;

interface Source extends ReplicatedLog {
  readonly leader: Replica | null;
  readonly isDeciding: boolean;
  readonly topic: { settings: { segmentBytes: number } };
  read(offset: number, maxBytes: number, endOffset: number): Buffer[];
}

/**
 * Brings a returning replica up to the leader, a piece at a time. A step that cannot go on gives
 * up: the partition starts it again after its next decision, or when a node starts.
 */
export function catchUpStep(partition: Source, replica: Replica): CatchUpStep {
  const step: CatchUpStep = (maxBytes) => {
    const { log } = replica;
    if (!log || replica.following || !partition.leader || partition.isDeciding) return null;
    replica.truncateToHistory(partition.epochs, partition.keptFrom);
    const batches = partition.read(log.endOffset, Math.min(maxBytes, COPY_BYTES), partition.endOffset);
    if (batches.length > 0 && !replica.node.takeRoom(totalBytes(batches))) return 'no room';
    replica.append(batches, partition.topic.settings.segmentBytes);
    replica.following = log.endOffset === partition.endOffset;
    return replica.following || batches.length === 0 ? null : totalBytes(batches);
  };
  return (maxBytes) => {
    try {
      return ignoringVolumeFailure(() => step(maxBytes)) ?? null;
    } catch (error) {
      if (isRefusal(error)) return null;
      throw error;
    }
  };
}
