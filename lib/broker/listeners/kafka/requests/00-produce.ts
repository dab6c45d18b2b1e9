import { InvalidRecords } from '@/lib/broker/engine/topics/produced-batch';
import type { InTurn } from '@/lib/support/turns';
import { attribute, attributes, maxTimestamp } from '@/lib/wire/records/batch';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { errorCodes, failure, KafkaError, type Wording } from '../errors';
import { handler, type Context } from '../handler';
import { ledPartition, topicNamed } from '../lookups';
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
const wording: Wording = { invalid_request: 'INVALID_RECORD', unsupported: 'INVALID_RECORD' };

export const produce = handler(Produce, async (request, context) => {
  const outcomes: Outcome[] = [];
  const writes: Promise<unknown>[] = [];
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
        write(request, name, data, context, outcomes.length > 1 ? afterPause : context.inTurn).then(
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

/** Takes its turn before it first waits, which keeps overlapping requests in order. */
async function write(
  { acks }: Request,
  name: string,
  data: Request['topics'][number]['partitions'][number],
  context: Context,
  inTurn: InTurn,
): Promise<Omit<Outcome, 'index'>> {
  if (context.version < 3) throw new KafkaError('UNSUPPORTED_VERSION');
  if (acks !== ALL && acks !== NO_ANSWER && acks !== LEADER) throw new KafkaError('INVALID_REQUIRED_ACKS');
  const topic = topicNamed(context, name);
  const partition = ledPartition(context, topic, data);
  const batch = data.records;
  if (!batch) throw new KafkaError('INVALID_RECORD', 'The request has no records.');
  const baseOffset = await topic.publisher.produce(partition, batch, acks === ALL ? 'all' : 'leader', inTurn);
  return {
    errorCode: errorCodes.NONE,
    baseOffset,
    logStartOffset: partition.startOffset,
    logAppendTimeMs: attributes(batch) & attribute.logAppendTime ? maxTimestamp(batch) : -1,
  };
}
