import { amount, counted, duration, few } from '@/lib/support/words';
import type { ChannelTracker } from '../../collecting/channel-tracker';
import type { ClusterView } from '../../collecting/cluster-view';
import { GroupTracker } from '../../collecting/group-tracker';
import { QueueTracker } from '../../collecting/queue-tracker';
import { subjectLabel } from '../../collecting/subject';
import { commitsImpaired } from '../causes';
import { connectorBehind } from './connectors';
import { blameHolders } from './queues';
import type { Symptom } from './rule';

/** Long enough for a deploy to pass unremarked. */
const ABSENT_FOR_MS = 30_000;
/** Longer than the rebalances of most deploys. */
const REBALANCING_FOR_MS = 150_000;

export function topicsInTrouble(consumer: ChannelTracker | GroupTracker): string[] | undefined {
  return consumer instanceof GroupTracker ? consumer.topicsInTrouble.map(({ name }) => name) : undefined;
}

export function* consumerTrouble(view: ClusterView): Iterable<Symptom> {
  for (const consumer of view.consumers) {
    const { subject: target, status } = consumer;
    const { verdict, explanation: message } = status;
    const isInTrouble = ['stuck', 'falling_behind', 'no_consumers'].includes(verdict);
    if (!isInTrouble || (target.kind === 'group' && connectorBehind(view, target.name))) continue;
    if (verdict === 'stuck') yield stuck(view, consumer);
    else if (verdict === 'falling_behind') {
      const advice = 'Add consumers, or find out what slowed them.';
      const topics = topicsInTrouble(consumer);
      yield { rule: 'consumer_falling_behind', severity: 'warning', target, topics, message, advice };
    } else if (verdict === 'no_consumers') {
      const advice =
        target.kind === 'group' && target.name.startsWith('connect-')
          ? 'By its name it belongs to a sink of Kafka Connect. Look at that connector, and keep the group, which holds its offsets.'
          : `Start its consumer, which will go on where it stopped. Deleting the ${target.kind} gives up the backlog, so do that only if it is no longer used.`;
      const topics = topicsInTrouble(consumer);
      yield {
        rule: 'no_consumers',
        severity: 'warning',
        target,
        topics,
        message,
        advice,
        holdMs: ABSENT_FOR_MS,
      };
    }
  }
}

function stuck(view: ClusterView, consumer: ChannelTracker | GroupTracker): Symptom {
  const { subject: target, status, stalledMs: lastedMs } = consumer;
  const { stuckOn, explanation } = status;
  const symptom = {
    rule: 'consumer_stuck',
    severity: 'critical',
    target,
    topics: topicsInTrouble(consumer),
    lastedMs,
  } as const;
  if (consumer instanceof GroupTracker && commitsImpaired(view)) {
    const message = `${explanation} The cluster may be refusing its commits, because their topic has too few in-sync replicas.`;
    return { ...symptom, message, advice: 'Bring the missing node back first, and skip nothing.' };
  }
  const blame = consumer instanceof QueueTracker && blameHolders(consumer);
  if (blame) return { ...symptom, ...blame, message: `${explanation} ${blame.message}` };
  if (!stuckOn || (consumer instanceof GroupTracker && consumer.snapshot.type === 'share')) {
    const advice =
      'Read the logs of its clients, and restart one that hangs. What it holds is delivered again.';
    return { ...symptom, message: explanation, advice };
  }
  const otherwiseAt = consumer instanceof GroupTracker ? (consumer.stall?.otherwiseAt ?? null) : null;
  const caveat =
    otherwiseAt === null
      ? ''
      : ` It has no commit there, so if it starts at the end, it waits on offset ${otherwiseAt} instead.`;
  return {
    ...symptom,
    stuckOn,
    message: `${explanation} It is at offset ${stuckOn.offset} of ${stuckOn.topic}, partition ${stuckOn.partition}.${caveat}`,
    advice: 'Check its clients, and the message that it waits on. Skip that message if it is the cause.',
  };
}

export function* rebalanceLoop(view: ClusterView): Iterable<Symptom> {
  for (const { subject, rebalances, snapshot, current } of view.groups.values()) {
    const lastedMs = view.atMs - rebalances.sinceMs;
    // A rolling restart makes each member leave once and join once.
    const looping = rebalances.count > 2 * rebalances.mostMembers + 2;
    if (!looping && !snapshot.state.includes('Rebalanc') && snapshot.state !== 'Reconciling') continue;
    yield {
      rule: 'rebalance_loop',
      severity: 'warning',
      target: subject,
      topics: current.map(({ name }) => name),
      message: looping
        ? `It has rebalanced ${amount(rebalances.count)} times in ${duration(lastedMs)}.`
        : `It does not get past the state ${snapshot.state}.`,
      advice: 'Look for a member that crashes, or that takes longer than max.poll.interval.ms over a batch.',
      lastedMs: looping ? lastedMs : 0,
      holdMs: REBALANCING_FOR_MS,
    };
  }
}

export function* pausePilingUp(view: ClusterView): Iterable<Symptom> {
  for (const paused of [...view.topics.values(), ...view.consumers]) {
    const { subject, pause } = paused;
    if (!pause.pilingUp) continue;
    const lastedMs = view.atMs - pause.sinceMs!;
    const backlog = counted(paused.figures().backlog ?? 0, 'message');
    const waiting = 'channels' in paused ? [...paused.channels.values(), ...paused.groups] : [];
    const names =
      waiting.length > 0
        ? ` The messages are for ${few(waiting.map((each) => subjectLabel(each.subject)))}.`
        : '';
    yield {
      rule: 'paused_backlog',
      severity: 'warning',
      target: subject,
      topics: 'channels' in paused ? undefined : topicsInTrouble(paused),
      message: `It has been paused for ${duration(lastedMs)}, and its backlog has grown from ${amount(pause.backlogAtStart)} to ${backlog}.${names}`,
      advice: `Resume the ${subject.kind} when its consumers are ready, or silence this if the pause is meant to last.`,
      lastedMs,
    };
  }
}
