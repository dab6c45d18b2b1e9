import { InvalidRecords } from '@/lib/broker/engine/topics/produced-batch';
import type { InTurn } from '@/lib/support/turns';
import {
  attribute,
  attributes,
  HEADER_BYTES,
  isTransactional,
  maxTimestamp,
  producerEpoch,
  producerId,
  recordCount,
} from '@/lib/wire/records/batch';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { errorCodes, failure, KafkaError, type Wording } from '../errors';
import { handler, type Context } from '../handler';
import { findTopic, ledPartition, topicNamed } from '../lookups';
import { Produce } from '@/lib/wire/kafka/schemas/log';

type Request = RequestOf<typeof Produce>;

interface Outcome {
  index: number;
  errorCode: number;
  baseOffset?: number;
  logStartOffset?: number;
  logAppendTimeMs?: number;
}

const ALL = -1;
const NO_ANSWER = 0;
const LEADER = 1;
const LEAST_TIMEOUT_MS = 1000;
/** From this version on, a write adds its partition to its transaction. */
const ADDS_PARTITIONS_SINCE = 12;
const wording: Wording = {
  invalid_request: 'INVALID_RECORD',
  unsupported: 'INVALID_RECORD',
  fenced: 'INVALID_PRODUCER_EPOCH',
  still_ending: 'NOT_ENOUGH_REPLICAS',
};

export const produce = handler(Produce, async (request, context) => {
  const outcomes: Outcome[] = [];
  const writes: Promise<unknown>[] = [];
  const added = addToTransaction(request, context);
  // A request may name thousands of partitions, so all but its first are a long job.
  const afterPause: InTurn = (step) =>
    context.inTurn(async () => {
      await context.broker.slices.pause();
      return step();
    });
  const topics = request.topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map((data) => {
      const outcome: Outcome = { index: data.index, errorCode: errorCodes.REQUEST_TIMED_OUT };
      outcomes.push(outcome);
      writes.push(
        write(
          request,
          name,
          data,
          context,
          after(added, outcomes.length > 1 ? afterPause : context.inTurn),
        ).then(
          (written) => Object.assign(outcome, written),
          (error: unknown) =>
            Object.assign(
              outcome,
              failure(error, wording),
              error instanceof InvalidRecords && { recordErrors: error.records },
            ),
        ),
      );
      return outcome;
    }),
  }));
  await new Promise((resolve, reject) => {
    const cancel = context.broker.clock.after(Math.max(request.timeoutMs, LEAST_TIMEOUT_MS), () =>
      resolve(null),
    );
    void Promise.all(writes).then(resolve, reject).then(cancel);
  });

  if (request.acks !== NO_ANSWER) return { topics };
  // Closing the connection is the only way to make such a producer look for the leader again.
  if (outcomes.some(({ errorCode }) => errorCode !== errorCodes.NONE))
    throw new KafkaError('NOT_LEADER_OR_FOLLOWER');
  return null;
});

/** One step for all of a request's partitions, so that they share a flush. Those that `write` will refuse are left out. */
function addToTransaction({ transactionalId, topics }: Request, context: Context): Promise<void> | undefined {
  const first = topics[0]?.partitions[0]?.records;
  if (transactionalId === null || context.version < ADDS_PARTITIONS_SINCE) return;
  if (!first || first.length < HEADER_BYTES || !isTransactional(first)) return;
  const { broker, guard } = context;
  const producer = { transactionalId, producerId: producerId(first), producerEpoch: producerEpoch(first) };
  const partitions = topics.flatMap(({ name, partitions }) =>
    guard.allowsTopic(name)
      ? partitions.flatMap(({ index }) => findTopic(context, name)?.partitions[index] ?? [])
      : [],
  );
  const added = context.inTurn(async () => {
    if (partitions.length === 0 || broker.transactions.isReadyFor(producer, partitions)) return;
    guard.requireTransaction(transactionalId);
    await broker.transactions.addPartitions(producer, partitions);
  });
  // Each write reports the failure, unless it has one of its own.
  added.catch(() => {});
  return added;
}

function after(first: Promise<void> | undefined, inTurn: InTurn): InTurn {
  return first ? (step) => inTurn(() => first.then(step)) : inTurn;
}

/** Takes its turn before it first waits, which keeps overlapping requests in order. */
async function write(
  { acks, transactionalId }: Request,
  name: string,
  data: Request['topics'][number]['partitions'][number],
  context: Context,
  inTurn: InTurn,
): Promise<Omit<Outcome, 'index'>> {
  if (context.version < 3) throw new KafkaError('UNSUPPORTED_VERSION');
  if (acks !== ALL && acks !== NO_ANSWER && acks !== LEADER) throw new KafkaError('INVALID_REQUIRED_ACKS');
  const topic = topicNamed(context, name);
  if (context.broker.kafkaTopics.isInternal(topic))
    throw new KafkaError('INVALID_TOPIC_EXCEPTION', 'Only the broker writes to that topic.');
  const partition = ledPartition(context, topic, data);
  const batch = data.records;
  if (!batch) throw new KafkaError('INVALID_RECORD', 'The request has no records.');
  const baseOffset = await topic.publisher.produce(partition, batch, acks === ALL ? 'all' : 'leader', {
    inTurn,
    check: () => context.broker.transactions.checkWrite(transactionalId, partition, batch),
  });
  topic.publisher.producers.note(context.clientId, recordCount(batch));
  return {
    errorCode: errorCodes.NONE,
    baseOffset,
    logStartOffset: partition.startOffset,
    logAppendTimeMs: attributes(batch) & attribute.logAppendTime ? maxTimestamp(batch) : -1,
  };
}
