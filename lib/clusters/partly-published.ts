import type { MessagePosition } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';

/** A publish that failed after some of its messages were acknowledged. It says which, so that none is sent twice. */
export class PartlyPublished extends Refusal {
  constructor(
    /** By each message's index. One that was not acknowledged has no entry. */
    readonly landed: (MessagePosition | null | undefined)[],
    total: number,
    override readonly cause: Error,
  ) {
    const written = landed.filter((position) => position !== undefined).length;
    super(
      'partial_failure',
      `At least ${written} of ${counted(total, 'message')} were published. ${cause.message}`,
    );
  }
}
