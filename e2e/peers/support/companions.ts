/** The services that run beside Kafka. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sparePorts } from './ports';
import { killServer, launchServer } from './server-process';
import { kafkaClasspath, registryJar } from './tools';

const QUICK_JVM = ['-Xmx384m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

export const FILE_SINK = 'org.apache.kafka.connect.file.FileStreamSinkConnector';

/** One distributed Connect worker, whose values are plain JSON. Connectors may keep their files in `directory`. */
export async function startConnect(brokers: string[]) {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-connect-'));
  const url = `http://127.0.0.1:${(await sparePorts(1))[0]}`;
  const config = {
    'bootstrap.servers': brokers.join(),
    'group.id': 'workers',
    listeners: url,
    'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'value.converter': 'org.apache.kafka.connect.json.JsonConverter',
    'value.converter.schemas.enable': false,
    'offset.flush.interval.ms': 1000,
    // With its default, the only worker leaves its tasks idle for five minutes after it has lost its session.
    'scheduled.rebalance.max.delay.ms': 0,
    'plugin.discovery': 'service_load',
    'offset.storage.partitions': 1,
    'status.storage.partitions': 1,
    ...Object.fromEntries(
      ['config', 'offset', 'status'].flatMap((kind) => [
        [`${kind}.storage.topic`, `connect-${kind}`],
        [`${kind}.storage.replication.factor`, brokers.length],
      ]),
    ),
  };
  const [properties, logging] = ['worker', 'log4j2'].map((name) => join(directory, `${name}.properties`)) as [
    string,
    string,
  ];
  writeFileSync(
    properties,
    Object.entries(config)
      .map((entry) => entry.join('='))
      .join('\n'),
  );
  writeFileSync(logging, 'rootLogger=INFO, out\nappender.out.type=Console\nappender.out.name=out\n');
  const worker = await launchServer(
    'java',
    [
      ...QUICK_JVM,
      `-Dlog4j2.configurationFile=${logging}`,
      '-cp',
      kafkaClasspath(),
      'org.apache.kafka.connect.cli.ConnectDistributed',
      properties,
    ],
    {
      log: join(directory, 'worker.log'),
      ready:
        /Kafka Connect started[^]*Finished starting connectors|Finished starting connectors[^]*Kafka Connect started/,
    },
  );
  const stop = () => killServer(worker).then(() => rmSync(directory, { recursive: true, force: true }));
  return { url, directory, stop };
}

/** Apicurio Registry, in memory. `url` is its Confluent-compatible API. */
export async function startRegistry() {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-registry-'));
  const [port] = await sparePorts(1);
  const server = await launchServer(
    'java',
    [...QUICK_JVM, '-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`, '-jar', registryJar()],
    { log: join(directory, 'registry.log'), ready: /Listening on/ },
  );
  const stop = () => killServer(server).then(() => rmSync(directory, { recursive: true, force: true }));
  return { url: `http://127.0.0.1:${port}/apis/ccompat/v6`, stop };
}
