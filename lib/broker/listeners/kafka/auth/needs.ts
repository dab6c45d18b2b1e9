import type { AuditAction } from '@/lib/model/audit-actions';
import type * as requests from '../requests';
import type { Need } from './guard';

export const greeting: Need = { role: 'admin', action: 'broker.login', beforeLogin: true };
const look = (action: AuditAction): Need => ({ role: 'viewer', action });
const consume = (action: AuditAction): Need => ({ role: 'reader', action });
const change = (action: AuditAction): Need => ({ role: 'operator', action });

export const needs: Record<keyof typeof requests, Need> = {
  saslHandshake: greeting,
  saslAuthenticate: greeting,

  metadata: look('topic.get'),
  listOffsets: look('topic.get'),
  offsetForLeaderEpoch: look('topic.get'),
  describeConfigs: look('topic.get'),
  describeLogDirs: look('node.get'),
  findCoordinator: look('group.get'),
  offsetFetch: look('group.get'),
  describeGroups: look('group.get'),
  consumerGroupDescribe: look('group.get'),
  describeCluster: look('node.get'),
  listPartitionReassignments: look('topic.get'),
  describeProducers: look('topic.get'),
  describeTransactions: look('topic.get'),
  listTransactions: look('topic.get'),
  describeAcls: look('acl.list'),
  describeClientQuotas: look('node.get'),
  describeUserScramCredentials: look('node.get'),
  listGroups: look('group.list'),

  fetch: consume('message.consume'),
  joinGroup: consume('group.join'),
  syncGroup: consume('group.join'),
  heartbeat: consume('group.join'),
  consumerGroupHeartbeat: consume('group.join'),
  txnOffsetCommit: consume('group.commit'),
  leaveGroup: consume('group.leave'),
  offsetCommit: consume('group.commit'),

  produce: change('message.publish'),
  initProducerId: change('message.publish'),
  addPartitionsToTxn: change('message.publish'),
  addOffsetsToTxn: change('message.publish'),
  endTxn: change('message.publish'),
  alterPartitionReassignments: change('partition.reassign'),
  createAcls: change('acl.create'),
  deleteAcls: change('acl.delete'),
  alterClientQuotas: change('broker.configure'),
  alterUserScramCredentials: change('scramUser.set'),
  createTopics: change('topic.create'),
  deleteTopics: change('topic.delete'),
  deleteRecords: change('topic.deleteRecords'),
  createPartitions: change('topic.grow'),
  alterConfigs: change('topic.configure'),
  incrementalAlterConfigs: change('topic.configure'),
  deleteGroups: change('group.delete'),
  offsetDelete: change('group.offsets.delete'),
  electLeaders: change('election.preferred'),
};
