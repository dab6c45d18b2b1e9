import { assignors } from '@/lib/broker/engine/groups/assignors';
import { epochs, HEARTBEAT_INTERVAL_MS } from '@/lib/broker/engine/groups/consumer-group';
import type { TopicPattern } from '@/lib/broker/engine/groups/consumer-member';
import { messageOf } from '@/lib/support/words';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { ConsumerGroupHeartbeat } from '@/lib/wire/kafka/schemas/consumer-groups';
import type { Guard } from '../auth/guard';
import { attemptAsync, groupWording, KafkaError } from '../errors';
import { handler } from '../handler';

const MAX_PATTERN_LENGTH = 4096;
const MAX_ID_LENGTH = 1024;
const MAX_SUBSCRIPTION_LENGTH = 1024 * 1024;

export const consumerGroupHeartbeat = handler(ConsumerGroupHeartbeat, (request, context) =>
  attemptAsync(
    {},
    async () => {
      const { broker, guard, clientId, clientHost } = context;
      const { groupId, topicNames, rackId, assignor, rebalanceTimeoutMs } = request;
      guard.requireGroup(groupId, () => topicNames ?? []);
      validate(request, context.version);
      const terms = {
        clientId,
        clientHost,
        topicNames: topicNames ?? undefined,
        rackId: rackId ?? undefined,
        assignor: assignor ?? undefined,
        rebalanceTimeoutMs: rebalanceTimeoutMs < 0 ? undefined : rebalanceTimeoutMs,
        pattern: request.pattern === null ? undefined : await compile(request.pattern, guard),
      };
      // Each member that joins has all partitions shared out afresh, and many join together.
      if (broker.slices.isSpent) await broker.slices.pause();
      const { assignment, ...member } = broker.groups.consumerHeartbeat(groupId, { ...request, terms });
      return {
        ...member,
        heartbeatIntervalMs: HEARTBEAT_INTERVAL_MS,
        assignment: assignment && { topics: assignment },
      };
    },
    { ...groupWording, invalid_group_id: 'INVALID_REQUEST' },
  ),
);

function validate(request: RequestOf<typeof ConsumerGroupHeartbeat>, version: number): void {
  const { memberId, memberEpoch, instanceId, topicNames, pattern, assignor, owned } = request;
  const joins = memberEpoch === epochs.joining;
  const faults: [boolean, string][] = [
    [memberId === '' && (version > 0 || !joins), 'The member id is empty.'],
    [instanceId === '' || request.rackId === '', 'An instance id or a rack id is empty.'],
    [Math.max(memberId.length, instanceId?.length ?? 0) > MAX_ID_LENGTH, 'An id is too long.'],
    [(topicNames?.join().length ?? 0) > MAX_SUBSCRIPTION_LENGTH, 'The subscription is too large.'],
    [memberEpoch < epochs.away, 'The member epoch is invalid.'],
    [memberEpoch === epochs.away && instanceId === null, 'Only a static member can leave for a while.'],
    [joins && request.rebalanceTimeoutMs < 0, 'A member that joins must give its rebalance timeout.'],
    [joins && owned?.length !== 0, 'A member that joins must own an empty list of partitions.'],
    [joins && topicNames === null && pattern === null, 'A member that joins must give topics or a pattern.'],
  ];
  const fault = faults.find(([applies]) => applies);
  if (fault) throw new KafkaError('INVALID_REQUEST', fault[1]);
  if (assignor !== null && !assignors.has(assignor))
    throw new KafkaError('UNSUPPORTED_ASSIGNOR', `The assignors are ${[...assignors.keys()].join(' and ')}.`);
}

/** As in Kafka, it is RE2's syntax, and must match a whole name. The empty pattern ends the subscription. */
async function compile(text: string, guard: Guard): Promise<TopicPattern | null> {
  if (text === '') return null;
  if (text.length > MAX_PATTERN_LENGTH)
    throw new KafkaError(
      'INVALID_REGULAR_EXPRESSION',
      `A pattern has at most ${MAX_PATTERN_LENGTH} characters.`,
    );
  const { RE2JS } = await import('re2js');
  try {
    const pattern = RE2JS.compile(text);
    return { text, matches: (topic) => pattern.matches(topic), mayRead: (topic) => guard.allowsTopic(topic) };
  } catch (error) {
    throw new KafkaError('INVALID_REGULAR_EXPRESSION', messageOf(error));
  }
}
