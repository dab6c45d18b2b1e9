import type { Traits } from '@/lib/model/api/traits';
import { NSQ_NAME } from '@/lib/model/names';

export const nsqTraits: Traits = {
  label: 'NSQ',
  nouns: { topic: 'topic', partition: 'partition', node: 'node', namespace: null },
  names: { topic: NSQ_NAME, channel: NSQ_NAME },
  addresses: [
    { id: 'nsq', label: 'NSQ over TCP' },
    {
      id: 'nsqHttp',
      label: 'NSQ over HTTP',
      publish: {
        command: "curl -d 'first message' 'http://{address}/pub?topic={topic}'",
        topics: NSQ_NAME.pattern,
      },
    },
    { id: 'lookup', label: 'NSQ lookup' },
  ],
  presets: [],
  has: {},
  messages: { key: false, headers: false, position: false, tombstone: false, timestamp: false, delay: true },
};
