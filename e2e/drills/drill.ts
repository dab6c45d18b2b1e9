/**
 * A drill stages an incident, or a healthy look-alike of one, on every venue that has what it needs.
 * A new kind of cluster joins by giving a `Venue`, and may bring drills of its own.
 */
import type { Finding, FindingRule, MessageLocation } from '../../lib/model/api/monitoring';
import type { Scene } from './scene';

export type Feature =
  | 'channels'
  | 'groups'
  | 'topicPausing'
  | 'consumerPausing'
  | 'deadLetters'
  | 'transactions'
  /** Its nodes can be stopped, and stand in for each other. */
  | 'replication'
  /** Its nodes can be stopped, and each holds queues of its own. */
  | 'separateQueues';

/** A group's consumer stops reading the partition at this message. A channel's requeues it. */
export const POISON = 'poison';

/** A drill may change this while the consumer runs. */
export interface Behaviour {
  /** By default, as fast as messages come. */
  perSecond?: number;
  /** By default, a group commits what it has read within a second. */
  commitEveryMs?: number;
  /** Without a commit, a group starts at the end of the log. */
  fromEnd?: boolean;
  /** It stays connected, and finishes nothing. */
  hung?: boolean;
  /** It requeues every message. */
  failing?: boolean;
}

export interface TopicPlan {
  partitions?: number;
  replicas?: number;
  /** Of the channel that a venue of channels creates with the topic. */
  maxAttempts?: number;
}

/** One kind of consumer on one cluster, with its clients and an operator's tools. */
export interface Venue {
  cluster: string;
  consumerKind: 'channel' | 'group' | 'queue';
  features: Feature[];
  ownDrills?: Drill[];
  createTopic(topic: string, consumer: string, plan: TopicPlan): Promise<void>;
  /** Without a partition, the messages are spread over all. */
  send(topic: string, bodies: string[], partition?: number): Promise<void>;
  /** Gives the function that stops the consumer. */
  consume(name: string, topics: string[], behaviour: Behaviour): Promise<() => Promise<void>>;
  pauseTopic(topic: string, paused: boolean): Promise<void>;
  pauseConsumer(topic: string, name: string, paused: boolean): Promise<void>;
  skip(group: string, at: MessageLocation): Promise<void>;
  addPartitions(topic: string, total: number): Promise<void>;
  /** Deletes all of a topic's messages as retention would, without a word to Sluice. */
  expire?(topic: string): Promise<void>;
  /** Writes one message, and gives the function that commits. */
  openTransaction?(id: string, topic: string): Promise<() => Promise<void>>;
  nodes?: {
    ids: string[];
    stop(id: string, how: 'gracefully' | 'abruptly'): Promise<void>;
    start(id: string): Promise<void>;
    retire?(id: string): Promise<void>;
  };
}

interface Common {
  name: string;
  needs?: Feature[];
  /** It disturbs the whole cluster, so only one such drill runs there at a time. */
  exclusive?: boolean;
}

/** What must be found, and how to end it. */
export interface Fault {
  rule: FindingRule;
  subject: string;
  says: RegExp;
  advises: RegExp;
  /** The rule that pages, where another finding of the same incident shows first. */
  pagesAs?: FindingRule;
  repair(finding: Finding): Promise<unknown>;
}

export interface Incident extends Common {
  /** The rule's stated window, where that is over a minute. */
  withinMs?: number;
  /** Resolves at the moment when the fault begins. */
  stage(scene: Scene): Promise<Fault>;
}

export interface LookAlike extends Common {
  /** Resolves once it is under way, or for an exclusive one, when it is over. */
  run(scene: Scene): Promise<unknown>;
}

export type Drill = Incident | LookAlike;

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface Page {
  status: 'firing' | 'resolved' | 'test';
  cluster: string;
  at: string;
  finding: Finding;
}

/** The Sluice under test. */
export interface Console {
  /** As last seen. */
  findings(cluster: string): Finding[];
  /** Whether nothing waits for the consumers whose names hold this text. */
  isCaughtUp(cluster: string, text: string): Promise<boolean>;
  /** All that its webhook has been sent. */
  pages: Page[];
  restart(): Promise<void>;
}

/** The operator's own rules during the drills. The long one matches nothing, and must delay nothing. */
export const thresholdRules = {
  'deep channel': { kind: 'channel', match: '*-watched', metric: 'backlog', value: 50, forSeconds: 10 },
  'deep group': { kind: 'group', match: '*-watched', metric: 'backlog', value: 50, forSeconds: 10 },
  'deep queue': { kind: 'queue', match: '*-watched', metric: 'backlog', value: 50, forSeconds: 10 },
  unrelated: { kind: 'topic', match: 'nothing', metric: 'backlog', value: 1, forSeconds: 3600 },
} as const;
