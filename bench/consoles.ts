/** How each console is started and asked. Every question gives a count, so that its answer can be checked. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { sluiceBin } from '@/e2e/support/sluice';
import { apiPath } from '@/lib/model/api/client';
import { MESSAGES, ORDERS } from './busy-kafka';

export type Question = 'topics' | 'groups' | 'newest' | 'byField' | 'byNumber' | 'byText';

export interface Console {
  name: string;
  command(broker: string, port: number): { argv: string[]; env?: Record<string, string> };
  questions: Partial<Record<Question, (url: string) => Promise<number>>>;
  /** How long it takes to come to rest, and how long a stretch then holds all its periodic work. */
  rest: { afterMs: number; forMs: number };
  /** An exporter does its work only when Prometheus asks. */
  scrapePath?: string;
}

const count = async (answer: Promise<Response>, pattern: RegExp): Promise<number> =>
  new Set((await (await answer).text()).match(pattern)).size;
const TOPIC = /"topic-\d+"/g;
const GROUP = /"group-\d+"/g;
const LAST_ORDERS = MESSAGES - 11;

const cluster = 'kafka';
const search = (query: { filter: string } | { text: string }) => (url: string) =>
  count(fetch(url + apiPath('message.search', { cluster, topic: ORDERS, query })), /orders\.\d+/g);

const sluice: Console = {
  name: 'Sluice',
  rest: { afterMs: 25_000, forMs: 60_000 },
  command: (broker, port) => ({
    argv: [process.execPath, sluiceBin, '--kafka', broker, '--port', String(port), '--data-dir', 'data'],
  }),
  questions: {
    topics: (url) => count(fetch(url + apiPath('topic.list', { cluster, query: { limit: 1000 } })), TOPIC),
    groups: (url) => count(fetch(url + apiPath('consumer.list', { cluster, query: { limit: 1000 } })), GROUP),
    newest: (url) =>
      count(
        fetch(url + apiPath('message.browse', { cluster, topic: ORDERS, query: { limit: 50 } })),
        /orders\.\d+/g,
      ),
    byField: search({ filter: 'value.state == "needle"' }),
    byNumber: search({ filter: `value.order > ${LAST_ORDERS}` }),
    byText: search({ text: 'needle' }),
  },
};

/** Its pages read messages over a Connect stream, whose frames have a flag and a length. */
const listMessages =
  (startOffset: number, code = '') =>
  (url: string) => {
    const request = { topic: ORDERS, startOffset, partitionId: -1, maxResults: 50 };
    const body = Buffer.from(`.....${JSON.stringify({ ...request, filterInterpreterCode: btoa(code) })}`);
    body.writeUIntBE(body.length - 5, 0, 5);
    const init = { method: 'POST', headers: { 'content-type': 'application/connect+json' }, body };
    const answer = fetch(`${url}/redpanda.api.console.v1alpha1.ConsoleService/ListMessages`, init);
    return count(answer, /"key": ?\{[^}]*\}/g);
  };
const [NEWEST, OLDEST] = [-1, -2];

const redpandaConsole: Console = {
  name: 'Redpanda Console',
  rest: { afterMs: 5000, forMs: 15_000 },
  command: (broker, port) => ({
    argv: ['redpanda-console'],
    env: {
      KAFKA_BROKERS: broker,
      SERVER_LISTENADDRESS: '127.0.0.1',
      SERVER_LISTENPORT: String(port),
      SERVEFRONTEND: 'false',
      ANALYTICS_ENABLED: 'false',
    },
  }),
  questions: {
    topics: (url) => count(fetch(`${url}/api/topics`), TOPIC),
    groups: (url) => count(fetch(`${url}/api/consumer-groups`), GROUP),
    newest: listMessages(NEWEST),
    byField: listMessages(OLDEST, 'return value.state == "needle"'),
    byNumber: listMessages(OLDEST, `return value.order > ${LAST_ORDERS}`),
  },
};

const kminion: Console = {
  name: 'KMinion',
  rest: { afterMs: 5000, forMs: 30_000 },
  command: (broker, port) => ({
    argv: ['kminion'],
    env: { KAFKA_BROKERS: broker, EXPORTER_HOST: '127.0.0.1', EXPORTER_PORT: String(port) },
  }),
  questions: {
    topics: (url) => count(fetch(`${url}/metrics`), TOPIC),
    groups: (url) => count(fetch(`${url}/metrics`), GROUP),
  },
  scrapePath: '/metrics',
};

function isOnPath(peer: Console): boolean {
  const [program] = peer.command('', 0).argv;
  const found = process.env.PATH!.split(delimiter).some((folder) => existsSync(join(folder, program!)));
  if (!found) console.log(`${peer.name} is left out: there is no ${program} on PATH.`);
  return found;
}

/** Sluice first. */
export const findConsoles = (): Console[] => [sluice, ...[redpandaConsole, kminion].filter(isOnPath)];
