/**
 * All that a cluster may be able to do. Each is a facet of `Cluster`, and its words finish the refusal
 * "The cluster cannot…".
 */
export const abilities = {
  emptying: 'empty a topic',
  partitions: 'add partitions',
  topicConfig: 'change the settings of a topic',
  pausing: 'pause a topic',
  log: 'show messages without consuming them',
  stream: 'be tailed',
  channels: 'have channels',
  channelPolicies: 'order, route, limit or rewind a channel',
  heldMessages: 'list or requeue the messages of a channel',
  groups: 'have consumer groups',
  groupPausing: 'pause a group',
  groupDeadLetters: 'keep dead letters for a group',
  messageIndex: 'look a message up by its key or id',
  queues: 'have queues that stand alone',
  exchanges: 'have exchanges',
  connections: 'list its clients’ connections',
  elections: 'elect leaders',
  nodeControl: 'have its nodes controlled from here',
  nodeConfig: 'show the settings of a node',
  reassignments: 'move partitions between nodes',
  acls: 'have access rules of its own',
  transactions: 'have transactions',
  groupRepairs: 'remove a member or a topic from a group',
  trimming: 'delete the start of a topic',
  nodeTuning: 'change the settings of a node',
  quotas: 'have quotas',
  scramUsers: 'have SCRAM users',
  connect: 'manage connectors without the address of Kafka Connect',
  schemas: 'manage schemas without a schema registry',
  tombstones: 'retire a topic from one node',
  roster: 'retire a node',
  sampleTraffic: 'run sample traffic',
} as const;

export type Capability = keyof typeof abilities;
export const capabilities = Object.keys(abilities) as Capability[];
