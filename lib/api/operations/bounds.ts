/** Holds an action to what its preview saw. A call without a preview is bound by nothing. */
import type { Bound, HeldSelection } from '@/lib/clusters/cluster';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { Refusal } from '@/lib/support/refusal';
import { facet } from '../lookup';
import type { Call } from '../operation';

type Previewed = Pick<Call<'topic.empty'>, 'binding' | 'managed'>;

const changed = (what: string): Refusal =>
  new Refusal('conflict', `${what} after the preview, so nothing was done. Take a new one.`);

/** Another topic under the same name is not the one that the user was shown. */
export async function pinIdentity(
  { binding, managed }: Previewed,
  { subject: { name } }: TopicTracker,
): Promise<void> {
  const identity = await managed.cluster.log?.identify(name);
  if ((await binding.pin(() => identity)) !== identity) throw changed(`${name} was created again`);
}

/** The bound comes from the same sample as the preview's figures. */
export async function pinBound(call: Previewed, topic: TopicTracker): Promise<Bound | undefined> {
  const { binding } = call;
  const { name, paused, partitions } = topic.snapshot;
  await pinIdentity(call, topic);
  // What a pause held back was not counted.
  if ((await binding.pin(() => paused)) && !paused) throw changed(`${name} was resumed`);
  const bound = await binding.pin(() => ({
    ends: Object.fromEntries(partitions.map(({ id, endOffset }) => [id, endOffset ?? 0])),
    messages: topic.messages,
  }));
  return binding.isBound ? bound : undefined;
}

export async function pinHeld(
  { binding, managed, params }: Pick<Call<'channel.discard'>, 'binding' | 'managed' | 'params'>,
  asked: HeldSelection,
): Promise<{ selection: HeldSelection; messages: number }> {
  const within = await binding.pin(() =>
    facet(managed, 'heldMessages').choose(params.topic, params.channel, asked),
  );
  return {
    selection: binding.isBound ? { ...asked, within } : asked,
    messages: within.flat().reduce((sum, [from, to]) => sum + to - from, 0),
  };
}
