import { setTimeout as sleep } from 'node:timers/promises';
import type { Producer } from '@/lib/model/kafka-admin';
import type { OpenTransaction } from '@/lib/model/snapshot';
import { Refusal } from '@/lib/support/refusal';
import { InitProducerId } from '@/lib/wire/kafka/schemas/log';
import { DescribeProducers } from '@/lib/wire/kafka/schemas/transactions';
import type { TransactionsFacet } from '../admin-facets';
import { AnswerCache } from '../answer-cache';
import { checked, errorName } from './broker-errors';
import { BROKER_TIMEOUT_MS, type Brokers } from './brokers';
import { byLeader } from './offsets';
import { askCoordinators, readProducers } from './open-transactions';
import { WriteTxnMarkers } from './schemas';

const FRESH_MS = 1000;
const OPEN_STATES = ['Ongoing', 'PrepareCommit', 'PrepareAbort', 'PrepareEpochFence'];

const hasEnded = (): Refusal =>
  new Refusal('conflict', 'That transaction has ended, so nothing was aborted.');

export function transactionsFacet(brokers: Brokers): TransactionsFacet {
  const open = new AnswerCache<void, OpenTransaction[]>(FRESH_MS, () => listOpen(brokers));
  return {
    list: () => open.get(),
    producers: (topic) => listProducers(brokers, topic),
    async abort(transaction) {
      await (transaction.hanging ? writeAbortMarkers : fenceProducer)(brokers, transaction);
      open.forget();
    },
  };
}

async function listOpen(brokers: Brokers): Promise<OpenTransaction[]> {
  await brokers.metadata([]);
  const described = await askCoordinators(brokers, { states: OPEN_STATES });
  return described
    .filter(({ state }) => OPEN_STATES.includes(state))
    .map(({ producerId, transactionalId, startTimeMs, timeoutMs, topics }) => ({
      producerId: String(producerId),
      transactionalId,
      startedAtMs: startTimeMs,
      startIsExact: true,
      timeoutMs,
      hanging: false,
      partitions: topics.flatMap(({ name, partitions }) =>
        partitions.map((partition) => ({ topic: name, partition, firstOffset: null })),
      ),
    }));
}

async function listProducers(brokers: Brokers, topic: string): Promise<Producer[]> {
  const metadata = await brokers.topic(topic);
  if (metadata.partitions.some(({ leaderId }) => leaderId < 0))
    throw new Refusal(
      'partition_offline',
      `Partitions of ${topic} are offline, so its producers are unknown.`,
    );
  const answers = await Promise.all(
    [...byLeader([metadata])].map(([node, topics]) =>
      brokers.link(node, 'details').call(DescribeProducers, { topics }),
    ),
  );
  const partitions = answers.flatMap(({ topics }) => topics.flatMap((each) => each.partitions)).map(checked);
  return partitions.flatMap(({ index, producers }) =>
    producers.map(({ producerId, producerEpoch, lastSequence, lastTimestamp, transactionStartOffset }) => ({
      producerId: String(producerId),
      partition: index,
      epoch: producerEpoch,
      lastSequence,
      lastWriteAtMs: lastTimestamp < 0 ? null : lastTimestamp,
      openSinceOffset: transactionStartOffset < 0 ? null : transactionStartOffset,
    })),
  );
}

/** Its coordinator then aborts it on every partition, which markers of our own could not promise. */
async function fenceProducer(brokers: Brokers, { producerId, startedAtMs }: OpenTransaction): Promise<void> {
  const [known] = await askCoordinators(brokers, { producerIds: [Number(producerId)] });
  if (known?.state !== 'Ongoing' || known.startTimeMs !== startedAtMs) throw hasEnded();
  const link = brokers.link(known.coordinator, 'admin');
  const answer = await link.call(InitProducerId, {
    transactionalId: known.transactionalId,
    transactionTimeoutMs: known.timeoutMs,
  });
  // It says so while the abort is under way. Asking again could fence the producer's successor.
  if (errorName(answer) !== 'CONCURRENT_TRANSACTIONS') checked(answer);
  for (const deadlineMs = Date.now() + BROKER_TIMEOUT_MS; Date.now() < deadlineMs; await sleep(50)) {
    const [now] = await askCoordinators(brokers, { producerIds: [Number(producerId)] });
    if (!now || !OPEN_STATES.includes(now.state) || now.startTimeMs !== startedAtMs) return;
  }
  throw new Refusal('outcome_unknown', 'Kafka has not finished the abort yet. Look again in a moment.');
}

async function writeAbortMarkers(brokers: Brokers, transaction: OpenTransaction): Promise<void> {
  const producerId = Number(transaction.producerId);
  // The coordinators come first: what they have let go of and is still open afterwards does hang.
  const [known] = await askCoordinators(brokers, { producerIds: [producerId] });
  let aborted = 0;
  for (const { topic, partition, firstOffset } of transaction.partitions) {
    if (known?.topics.some(({ name, partitions }) => name === topic && partitions.includes(partition)))
      continue;
    const leader = (await brokers.topic(topic)).partitions[partition]!.leaderId;
    const producer = (await readProducers(brokers, leader, topic, partition)).find(
      (each) => each.producerId === producerId && each.transactionStartOffset === firstOffset,
    );
    if (!producer) continue;
    const { producerEpoch, coordinatorEpoch } = producer;
    const { markers } = await brokers.link(leader, 'admin').call(WriteTxnMarkers, {
      markers: [
        {
          producerId,
          producerEpoch,
          committed: false,
          topics: [{ name: topic, partitions: [partition] }],
          coordinatorEpoch: Math.max(0, coordinatorEpoch),
        },
      ],
    });
    checked(markers[0]?.topics[0]?.partitions[0]);
    aborted++;
  }
  if (aborted === 0) throw hasEnded();
}
