import { Refusal } from '@/lib/support/refusal';

const MAX_HELD_BYTES = 256 * 1024 ** 2;
/** Logins and repairs are small, and must get through whatever else is being sent. */
const FREE_BYTES = 64 * 1024;

export interface BodyShare {
  /** Refuses when there is no room for a body that has grown to this size. */
  growTo(sizeBytes: number): void;
  release(): void;
}

/** Bounds the memory that the JSON bodies of all calls under way take together. */
export class BodyRoom {
  private heldBytes = 0;

  share(): BodyShare {
    let ownBytes = 0;
    const hold = (bytes: number): void => {
      this.heldBytes += bytes - ownBytes;
      ownBytes = bytes;
    };
    return {
      growTo: (sizeBytes) => {
        if (sizeBytes <= FREE_BYTES) return;
        if (this.heldBytes - ownBytes + sizeBytes > MAX_HELD_BYTES) {
          throw new Refusal(
            'limit_reached',
            `The bodies of all calls under way may hold at most ${MAX_HELD_BYTES / 1024 ** 2} MiB. Try again in a moment.`,
          );
        }
        hold(sizeBytes);
      },
      release: () => hold(0),
    };
  }
}
