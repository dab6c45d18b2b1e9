import type { ChannelSnapshot, TopicSnapshot } from '@/lib/model/snapshot';

/** Counts a channel's finishes where the cluster counts only those of each client that is still connected. */
export class InferredFinishes {
  private total = 0;
  private last: { gone: number; clients: string; byClients: number } | undefined;

  read(
    { published, held }: TopicSnapshot,
    { depth, inFlight, deferred, clients }: ChannelSnapshot,
  ): number | null {
    const { last } = this;
    if (published === null) return null;
    const now = (this.last = {
      gone: published - (held ?? 0) - depth - inFlight - deferred,
      clients: clients
        .map(({ node, address, connectedAtMs }) => `${node} ${address} ${connectedAtMs}`)
        .sort()
        .join(),
      byClients: clients.reduce((sum, { finished }) => sum + finished, 0),
    });
    if (!last) return this.total;
    // What is gone includes what was emptied, so it stands in only while clients come and go.
    const step = now.clients === last.clients ? now.byClients - last.byClients : now.gone - last.gone;
    return (this.total += Math.max(0, step));
  }
}
