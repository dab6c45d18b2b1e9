/** The work on messages, on topics of many shapes. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startKafka } from '@/e2e/peers/support/kafka-cluster';
import { eventsOf } from '@/e2e/support/events';
import { type Sluice, sluiceBin, startSluice } from '@/e2e/support/sluice';
import { apiPath, type Call } from '@/lib/model/api/client';
import { farAway } from './far-away';
import { jq } from './kcat-load';
import { elapsedMs, quantile, RUNS } from './measure';
import { heading, report, row } from './report';
import { fill, registerSchemas, type Shape, shapes } from './topic-shapes';

type Topic = { cluster: string; topic: string };

export async function wide(): Promise<void> {
  const kafka = await startKafka({ size: 1, jvm: ['-Xmx1G'] });
  const { brokers } = kafka;
  const registry = await startSluice({ args: ['--headless'] });
  const schemaRegistry = { url: `http://${registry.addresses.nsqHttp}/registry` };
  const ids = await registerSchemas(schemaRegistry.url);
  const clusters = [
    { id: 'near', kafka: { brokers } },
    { id: 'registered', kafka: { brokers }, schemaRegistry },
    { id: 'far', kafka: { brokers: [await farAway(brokers[0]!, 50)] } },
  ];
  const masking = [{ topics: ['masked'], fields: ['customer'], show: 'hash' }];
  const sluice = await startSluice({ args: ['--headless', '--broker'], config: { clusters, masking } });
  const filled = new Map(shapes.map((shape) => [shape.topic, shape]));
  for (const { topic: name, partitions } of filled.values())
    await sluice.api.call('topic.create', { cluster: 'near', body: { name, partitions } });
  for (const shape of filled.values()) await fill(brokers, shape, ids);
  // The other two entries hear of the topics with their next sample.
  await sleep(3000);

  heading('Topic, in ms', 'Newest 50', 'Search by text', 'Search by field', 'Count by field', 'kcat and jq');
  // No mask holds for an admin.
  const reader = await sluice.bearer('reader', [{ role: 'reader' }]);
  for (const shape of shapes) await timeShape(sluice, reader, shape, brokers);
  await timeOtherWork(sluice, shapes[0]!);
  await Promise.all([sluice.stop(), registry.stop(), kafka.stop()]);
}

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < RUNS) times.push(await elapsedMs(work));
  return quantile(times, 0.5);
}

function searchMs(
  sluice: Sluice,
  at: Topic,
  query: Call<'message.search'>['query'],
  matches: number,
  headers = {},
): Promise<number> {
  return medianMs(async () => {
    const { done } = await eventsOf(
      sluice,
      'message.search',
      { ...at, query: { ...query, limit: 500 } },
      headers,
    );
    assert.equal(done?.[0]?.matched, matches);
  });
}

async function timeShape(
  sluice: Sluice,
  reader: Record<string, string>,
  shape: Shape,
  brokers: string[],
): Promise<void> {
  const { name, cluster, topic, partitions, messages, format } = shape;
  const at = { cluster, topic };
  const jqReadsIt = format === 'json' && cluster === 'near' && topic !== 'masked';
  row(name, [
    await medianMs(async () => {
      const page = await sluice.apiWith(reader).call('message.browse', { ...at, query: { limit: 50 } });
      assert.deepEqual([page.messages.length, Boolean(page.messages[0]!.masked)], [50, topic === 'masked']);
    }),
    await searchMs(sluice, at, { text: 'needle' }, partitions, reader),
    await searchMs(sluice, at, { filter: 'value.state == "needle"' }, partitions, reader),
    await medianMs(async () => {
      const { done } = await eventsOf(
        sluice,
        'message.aggregate',
        { ...at, query: { by: 'value.state' } },
        reader,
      );
      assert.deepEqual([done?.[0]?.matched, done?.[0]?.groupCount], [messages, 2]);
    }),
    jqReadsIt ? await elapsedMs(() => jq(brokers, topic, '.state == "needle"')) : undefined,
  ]);
}

async function timeOtherWork(sluice: Sluice, { cluster, topic, partitions }: Shape): Promise<void> {
  const at = { cluster, topic };
  heading('On the first of these topics', 'Result');
  for (const [name, query] of Object.entries({
    'Search by text in any case': { text: 'NEEDLE', ignoreCase: true },
    'Search by a regular expression': { text: 'ne+dle', regex: true },
    'Search by an expression with a loop': { filter: '[value.state].exists(state, state == "needle")' },
  }))
    report(name, [await searchMs(sluice, at, query, partitions), 'ms']);
  for (const format of ['jsonl', 'csv'] as const) {
    const path = apiPath('message.export', { ...at, query: { format } });
    report(`Export as ${format}`, [
      await elapsedMs(async () => (await fetch(sluice.url + path)).arrayBuffer()),
      'ms',
    ]);
  }

  const destination = { cluster: 'local', topic };
  await sluice.api.call('topic.create', { cluster: 'local', body: { name: topic, partitions } });
  const copyMs = await elapsedMs(async () => {
    await sluice.api.call('job.copy', { ...at, body: { id: 'copy', destination } });
    let state;
    while (({ state } = await sluice.api.call('job.get', { cluster, job: 'copy' })).state === 'running')
      await sleep(20);
    assert.equal(state, 'done');
  });
  report('Copy to the bundled broker', [copyMs, 'ms']);

  const command = [sluiceBin, '--url', sluice.url, '--cluster', cluster, 'topics', 'list'];
  report('`sluice topics list`', [
    await medianMs(() => promisify(execFile)(process.execPath, command)),
    'ms',
  ]);
}
