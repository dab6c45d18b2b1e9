import { randomUUID } from 'node:crypto';
import { peek } from '@/lib/messages/borrowing';
import { isFiltered } from '@/lib/messages/filters/failure';
import { whatIsLeftBehind } from '@/lib/messages/jobs/carry-over';
import { destinationOf, type MoveRequest, type Peek } from '@/lib/model/api/queues';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { amount, counted } from '@/lib/support/words';
import { facet, findCluster, findTopicNow } from '../lookup';
import type { Call, Operations } from '../operation';
import { withoutSought } from '../read-trail';
import { choosePartitioner, connectCopy, readerFor } from '../readers';

function disturbance(rotates: boolean, messages: number, isAll: boolean): string {
  const some = counted(messages, 'message');
  return rotates
    ? `${some} ${isAll ? 'go round once, and keep their order' : 'go to the back of the queue'}. Each is replaced by a confirmed copy with the same body and properties, whose routing key is the queue’s name, and whose time to live and delivery count start again.`
    : `${some} are kept from consumers for a moment, and come back marked as redelivered. A classic queue keeps their order, and a quorum queue may put them at the back.`;
}

async function look(
  call: Call<'queue.peek'>,
  rotates: boolean,
): Promise<{ preview: { summary: string }; apply(): Promise<Peek> }> {
  const { managed, params, body, change } = call;
  const { limit, reason, origin, ...filter } = body;
  const queues = facet(managed, 'queues');
  const reader = readerFor(call, filter, 'bulk');
  await reader.checkFilter();
  const { ready, closedBecause, returnRisk } = await queues.describe(params.topic);
  if (closedBecause) throw new Refusal('conflict', closedBecause);
  if (returnRisk && !rotates)
    throw new Refusal(
      'conflict',
      `${returnRisk} Rotate it instead (POST …/rotate), which moves messages to the back and loses none.`,
    );
  const most = Math.min(limit, ready ?? limit);
  change.before = null;
  return {
    preview: { summary: disturbance(rotates, most, most === ready) },
    async apply() {
      const loan = await queues.borrow(params.topic, { rotates });
      const seen = await peek(reader, loan, { limit: most, reason, origin, rotates }).finally(() =>
        loan.end(),
      );
      change.after = { ...withoutSought(filter), looked: seen.looked };
      return { ...seen, ready, disturbed: disturbance(rotates, seen.looked, seen.looked === ready) };
    },
  };
}

function describeMove({ destination, origin, reason, selection, limit }: MoveRequest, total: number): string {
  const isChoosy = isFiltered(selection) || reason !== undefined || origin !== undefined || !destination;
  const what = isChoosy
    ? `looks at ${counted(total, 'message')} and moves those that match`
    : `moves ${counted(total, 'message')}`;
  const where = destination
    ? `to ${destination.topic} on ${destination.cluster}`
    : `back to ${origin ?? 'the queues in which they died'}`;
  return `This ${what} ${where}${limit !== undefined && limit < total ? `, ${amount(limit)} at most` : ''}. Each leaves only once its copy is confirmed.`;
}

export const queueMessageOperations = {
  'queue.peek': (call) => look(call, false),

  'queue.rotate': (call) => look(call, true),

  'queue.move': async (call) => {
    const { managed, params, body, services, identity, binding, change } = call;
    const { id = randomUUID(), reason, origin, selection, ...pace } = body;
    const source = { cluster: managed.id, topic: params.topic };
    const destination = destinationOf(body, source);
    if (destination.cluster === source.cluster && destination.topic === source.topic)
      throw invalidField('destination', 'Choose another queue than the one that they are in.');
    const request = {
      ...pace,
      id,
      destination,
      selection: { ...selection, from: 'earliest' },
      keepPartitions: false,
      keepTimestamps: false,
      moveGroups: false,
      move: { reason, origin, toOrigin: !body.destination },
    };
    const reader = readerFor(call, selection, 'bulk');
    await reader.checkFilter();
    const unmasked = !reader.isMasked && services.masks.of(source) !== undefined;
    connectCopy(services, { source, request, user: identity.user, unmasked });
    const target = findCluster(services, destination.cluster);
    const to = body.destination && (await findTopicNow(target, destination));
    const partitioning =
      to && (await choosePartitioner({ ...call, managed: target, params: destination }, undefined));

    const { ready, closedBecause, returnRisk } = await facet(managed, 'queues').describe(params.topic);
    if (closedBecause) throw new Refusal('conflict', closedBecause);
    if (ready === null) throw new Refusal('unavailable', 'The queue does not tell how many messages it has.');
    const total = await binding.pin(() => ready);
    const leftBehind = whatIsLeftBehind(managed.traits, target.traits);
    const others = returnRisk
      ? 'The others go to the back of the queue.'
      : 'The others stay, marked as redelivered.';
    change.before = null;
    return {
      preview: { total, summary: [describeMove(body, total), others, ...leftBehind].join(' ') },
      apply() {
        change.after = { ...request, selection: withoutSought(selection) };
        return services.jobs.start({
          id,
          source,
          request,
          user: identity.user,
          unmasked,
          spans: [{ partition: 0, low: 0, high: total }],
          places: [],
          copiedUpTo: {},
          placing: partitioning
            ? { partitioner: partitioning.partitioner, partitions: to.snapshot.partitions.length }
            : undefined,
          problems: [],
          skipsAll: true,
        });
      },
    };
  },
} satisfies Partial<Operations>;
