/** What RocketMQ names by itself. */

/** It is built in, so reading as this group creates none. */
export const READING_GROUP = 'TOOLS_CONSUMER';

const BUILT_IN_GROUPS =
  /^(TOOLS_CONSUMER|FILTERSRV_CONSUMER|SELF_TEST_C_GROUP|CID_ONS[-A].*|CID_RMQ_SYS_.*)$/;
const BUILT_IN_TOPICS =
  /^(%RETRY%|%DLQ%|rmq_sys_|RMQ_SYS_)|^(SCHEDULE_TOPIC_XXXX|SELF_TEST_TOPIC|BenchmarkTest|OFFSET_MOVED_EVENT|TBW102|TRANS_CHECK_MAX_TIME_TOPIC|CHECKPOINT_TOPIC)$/;

export const retryTopicOf = (group: string): string => `%RETRY%${group}`;
export const deadLetterTopicOf = (group: string): string => `%DLQ%${group}`;
export const isBuiltInGroup = (group: string): boolean => BUILT_IN_GROUPS.test(group);

/** Each broker also makes topics that are named after itself and its cluster. */
export function isInternalTopic(topic: string, brokers: { name: string; cluster: string }[]): boolean {
  return (
    BUILT_IN_TOPICS.test(topic) ||
    brokers.some(({ name, cluster }) => [name, cluster, `${cluster}_REPLY_TOPIC`].includes(topic))
  );
}
