import { setTimeout as sleep } from 'node:timers/promises';
import { isEphemeral, isNsqName } from '@/lib/model/names';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import type { StreamFacet } from '../cluster';
import { connectionProblem, explanationOf } from '../connection-problem';
import type { Discovery, Nsqd } from './discovery';
import type { NsqHttp } from './nsq-http';
import { type Holding, survey } from './survey';
import { TailConnection, type TailOptions } from './tail-connection';

const RECHECK_MS = 1000;
const TIME_LIMIT_MS = 30 * 60_000;

type Listener = Parameters<StreamFacet['open']>[1];

/**
 * On a node where a topic has no durable channel, merely subscribing takes its backlog, and leaving
 * destroys it. So a tail listens only where there is one, and leaves as soon as there may not be.
 */
export class NsqTails implements StreamFacet {
  private readonly tails = new Set<{ topic: string; end(reason: string): Promise<unknown> }>();

  constructor(
    private readonly http: NsqHttp,
    private readonly discovery: Discovery,
    private readonly options: TailOptions,
  ) {}

  async open(
    topic: string,
    listener: Listener,
    signal: AbortSignal,
  ): Promise<{ skipped: { node: string; reason: string }[] }> {
    if (!isNsqName(topic)) throw new Refusal('not_found', 'No NSQ topic can have that name.');
    const connections = new Map<Nsqd, TailConnection>();
    const ending = new AbortController();
    const tail = {
      topic,
      end: (reason: string): Promise<unknown> => {
        if (this.tails.delete(tail) && !signal.aborted) listener.ended(reason);
        ending.abort();
        return Promise.all([...connections.values()].map((connection) => connection.close()));
      },
    };
    this.tails.add(tail);
    signal.addEventListener('abort', () => void tail.end(''));

    const join = async (holding: Holding): Promise<string | null> => {
      const { node } = holding;
      if (danger(holding) || !node.tcpAddress) return danger(holding) ?? 'Its TCP port is unknown.';
      const connection = new TailConnection(node.tcpAddress, {
        message: (message) => listener.message(message),
        closed: () => connections.has(node) && void tail.end(`${node.address} closed the connection.`),
      });
      let reason: string | null;
      try {
        await connection.identify(this.options);
        reason = danger((await survey(this.http, this.discovery, topic, [node]))[0]!);
        if (!reason && !ending.signal.aborted) await connection.subscribe(topic);
      } catch (error) {
        reason = (isRefusal(error) ? error : connectionProblem(node.tcpAddress, error)).message;
      }
      if (reason || ending.signal.aborted || signal.aborted) await connection.close();
      else connections.set(node, connection);
      return reason;
    };
    try {
      const holdings = (await survey(this.http, this.discovery, topic)).filter(
        (holding) => holding.topic ?? holding.problem,
      );
      const reasons = await Promise.all(holdings.map(join));
      const skipped = holdings.flatMap(({ node }, index) =>
        reasons[index] ? [{ node: node.address, reason: reasons[index] }] : [],
      );
      if (skipped.length === holdings.length) throw nowhereToListen(topic, skipped);
      void this.guard(topic, [...connections.keys()], ending.signal).then(tail.end);
      return { skipped };
    } catch (error) {
      this.tails.delete(tail);
      throw error;
    }
  }

  /** Call this before removing a channel or a topic. Without a topic, it ends all tails. */
  async end(topic: string | null, reason: string): Promise<void> {
    await Promise.all(
      [...this.tails]
        .filter((tail) => topic === null || tail.topic === topic)
        .map((tail) => tail.end(reason)),
    );
  }

  /** Resolves with the reason to stop. */
  private async guard(topic: string, nodes: Nsqd[], signal: AbortSignal): Promise<string> {
    for (const deadlineMs = Date.now() + TIME_LIMIT_MS; Date.now() < deadlineMs;) {
      await sleep(RECHECK_MS, null, { signal }).catch(() => {});
      if (signal.aborted) return '';
      const unsafe = (await survey(this.http, this.discovery, topic, nodes)).find(danger);
      if (unsafe) return `The tail stopped because of ${unsafe.node.address}. ${danger(unsafe)}`;
    }
    return `A tail of NSQ stops after ${TIME_LIMIT_MS / 60_000} minutes.`;
  }
}

function nowhereToListen(topic: string, skipped: { node: string; reason: string }[]): Refusal {
  if (skipped.length === 0) return new Refusal('not_found', `No nsqd has the topic ${topic}.`);
  const reasons = skipped.slice(0, 3).map(({ node, reason }) => `${node}: ${reason}`);
  return new Refusal('conflict', `No nsqd can be tailed. ${reasons.join(' ')}`);
}

function danger({ topic, problem }: Holding): string | null {
  if (problem) return explanationOf(problem);
  if (topic?.channels.some((channel) => !isEphemeral(channel.channel_name))) return null;
  return 'The topic has no durable channel there, so a tail would take its messages.';
}
