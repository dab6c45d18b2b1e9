import assert from 'node:assert/strict';
import { eventsOf } from '@/e2e/support/events';
import { type Sluice, startSluice } from '@/e2e/support/sluice';
import { apiPath, type Call } from '@/lib/model/api/client';
import { jq, jqGroups, MessageFile } from './kcat-load';
import { alternate, elapsedMs } from './measure';
import { compare, comparisonHeading } from './report';

/** Times a search through the API beside a command that must find as many messages. */
export async function compareSearch(
  name: string,
  sluice: Sluice,
  call: Call<'message.search'>,
  command: () => Promise<number>,
): Promise<void> {
  const matches = await command();
  const search = async (): Promise<void> => {
    const events = await (await fetch(sluice.url + apiPath('message.search', call))).text();
    assert.equal(events.split('"value":').length - 1, matches);
  };
  const times = await alternate({
    search: async () => ({ value: await elapsedMs(search) }),
    command: async () => ({ value: await elapsedMs(command) }),
  });
  compare(name, times.search, times.command, 'ms');
}

export async function filters(): Promise<void> {
  const sluice = await startSluice();
  const brokers = sluice.addresses.kafka;
  const target = { cluster: 'local', topic: 'orders' };
  await sluice.api.call('topic.create', { cluster: 'local', body: { name: target.topic, partitions: 12 } });
  const file = new MessageFile(1_000_000);
  await file.produce(brokers, target.topic);
  file.remove();
  comparisonHeading('kcat and jq');
  for (const [filter, condition] of [
    ['value.state == "needle"', '.state == "needle"'],
    [
      'value.order > 999900 && value.customer.startsWith("c-1")',
      '.order > 999900 and (.customer | startswith("c-1"))',
    ],
  ] as const) {
    await compareSearch(`A million messages: ${filter}`, sluice, { ...target, query: { filter } }, () =>
      jq(brokers, target.topic, condition),
    );
  }
  for (const field of ['state', 'customer']) {
    const command = (): Promise<number> => jqGroups(brokers, target.topic, `.${field}`);
    const groups = await command();
    const aggregate = async (): Promise<void> => {
      const { done } = await eventsOf(sluice, 'message.aggregate', {
        ...target,
        query: { by: `value.${field}` },
      });
      assert.deepEqual([done?.[0]?.matched, done?.[0]?.groupCount], [file.count, groups]);
    };
    const times = await alternate({
      aggregate: async () => ({ value: await elapsedMs(aggregate) }),
      command: async () => ({ value: await elapsedMs(command) }),
    });
    compare(
      `A million messages counted by value.${field}, ${groups} groups`,
      times.aggregate,
      times.command,
      'ms',
    );
  }
  await sluice.stop();
}
