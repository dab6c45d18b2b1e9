/** What deploy/ ships, with the real Prometheus, Alertmanager and Helm. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kafka, logLevel } from 'kafkajs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { startSluice } from '../support/sluice';
import { sparePorts } from './support/ports';
import { background, run } from './support/processes.js';
import { alertmanager, helm, prometheus, promtool } from './support/tools';

const cluster = 'local';
const CHART = 'deploy/helm/sluice';
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 250 });

async function launch(options) {
  const sluice = await startSluice({ ...options, args: ['--headless'] });
  onTestFinished(() => sluice.stop());
  return sluice;
}

function asFile(content) {
  const path = join(temporaryDirectory(), 'file.yaml');
  writeFileSync(path, JSON.stringify(content));
  return path;
}

async function serve(program, config, ...flags) {
  const address = `127.0.0.1:${(await sparePorts(1))[0]}`;
  const server = background(program, [
    `--config.file=${asFile(config)}`,
    `--web.listen-address=${address}`,
    ...flags,
  ]);
  await eventually(() => expect(server.stderr).toMatch(new RegExp(`Listening.*${address}`)));
  return `http://${address}`;
}

async function stageBacklog({ api }) {
  const topic = 'orders';
  await api.call('topic.create', { cluster, body: { name: topic, partitions: 2 } });
  await api.call('channel.create', { cluster, topic, body: { name: 'mail' } });
  const messages = [0, 0, 0, 0, 0, 1, 1].map((partition) => ({ partition, value: 'x' }));
  await api.call('message.publish', { cluster, topic, body: { messages } });
  return { cluster, topic, channel: 'mail' };
}

test('promtool accepts the metrics and the rules, and each panel of the dashboard finds figures', async () => {
  const sluice = await launch();
  const { topic } = await stageBacklog(sluice);
  const admin = new Kafka({ brokers: sluice.addresses.kafka, logLevel: logLevel.NOTHING }).admin();
  await admin.setOffsets({
    groupId: 'billing',
    topic,
    partitions: [0, 1].map((partition) => ({ partition, offset: '2' })),
  });
  await admin.disconnect();
  const metrics = await (await fetch(`${sluice.url}/metrics?partitions=true`)).text();
  for (const [partition, lag] of [3, 0].entries())
    expect(metrics).toContain(
      `sluice_group_partition_lag{cluster="local",topic="orders",partition="${partition}",group="billing"} ${lag}\n`,
    );
  await run(promtool(), ['check', 'metrics'], { input: metrics });
  await run(promtool(), ['test', 'rules', 'deploy/prometheus/rules.test.yaml']);
  for (const [name] of readFileSync('deploy/prometheus/rules.yaml', 'utf8').matchAll(/sluice_\w+/g))
    expect(metrics).toContain(`\n${name}{`);

  const job = {
    job_name: 'sluice',
    scrape_interval: '1s',
    params: { partitions: ['true'] },
    static_configs: [{ targets: [new URL(sluice.url).host] }],
  };
  const url = await serve(
    prometheus(),
    { scrape_configs: [job] },
    `--storage.tsdb.path=${temporaryDirectory()}`,
  );
  for (const { title, targets } of JSON.parse(readFileSync('deploy/grafana/dashboard.json', 'utf8')).panels) {
    const query = targets[0].expr.replace('$cluster', cluster).replace('$__rate_interval', '1m');
    await eventually(async () => {
      const { data } = await (await fetch(`${url}/api/v1/query?${new URLSearchParams({ query })}`)).json();
      expect(data.result, title).not.toEqual([]);
    });
  }
});

test('Alertmanager holds an alert until its all-clear, though its owner changes and Sluice restarts', async () => {
  const url = await serve(
    alertmanager(),
    { route: { receiver: 'none' }, receivers: [{ name: 'none' }] },
    `--storage.path=${temporaryDirectory()}`,
    '--cluster.listen-address=',
  );
  const sluice = await launch({
    config: {
      owners: [{ topics: ['*'], owner: 'shop' }],
      alerts: {
        webhooks: { prometheus: { url, format: 'alertmanager' } },
        rules: { deep: { kind: 'channel', metric: 'backlog', value: 1, forSeconds: 0 } },
      },
    },
  });
  const active = async () => (await fetch(`${url}/api/v2/alerts`)).json();
  const channel = await stageBacklog(sluice);
  await eventually(async () =>
    expect(await active()).toMatchObject([
      {
        labels: { alertname: 'threshold', cluster, owner: 'shop', severity: 'warning' },
        generatorURL: expect.stringContaining(`${sluice.url}/clusters/local/incidents/`),
      },
    ]),
  );
  await sluice.api.call('owner.set', { ...channel, body: { owner: 'platform' } });
  await sluice.restart();
  expect(await active()).toHaveLength(1);
  await sluice.api.call('channel.empty', channel);
  await eventually(async () => expect(await active()).toEqual([]));
});

test('the chart passes its lint, and Sluice starts from the configuration and answers the probe that it renders', async () => {
  await run(helm(), ['lint', '--strict', CHART]);
  const values = asFile({
    config: {
      publicUrl: 'https://ops.example.com:8443/sluice/',
      masking: [{ topics: ['pay*'], fields: ['card'] }],
    },
    ingress: { enabled: true, tlsSecret: 'tls' },
    envSecret: 'secrets',
    filesSecret: 'files',
  });
  const rendered = parseAllDocuments(await run(helm(), ['template', 'sluice', CHART, '--values', values]));
  const { ConfigMap, StatefulSet, Ingress } = Object.fromEntries(
    rendered.map((each) => [each.get('kind'), each.toJS()]),
  );
  expect(Ingress.spec.rules).toMatchObject([
    { host: 'ops.example.com', http: { paths: [{ path: '/sluice' }] } },
  ]);
  const sluice = await launch({ config: parse(ConfigMap.data['sluice.yaml']) });
  const { path } = StatefulSet.spec.template.spec.containers[0].livenessProbe.httpGet;
  expect((await fetch(new URL(path, sluice.url))).status).toBe(200);
});
