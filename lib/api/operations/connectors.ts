import { causesOf, rootCause } from '@/lib/clusters/connect/failures';
import { scrub } from '@/lib/clusters/connect/secrets';
import { skipMessage } from '@/lib/clusters/connect/skip';
import type { ConnectorOffsets } from '@/lib/clusters/connect/answers';
import { diffOf } from '@/lib/model/diff';
import { unmaskingOf } from '@/lib/model/grants';
import { rank } from '@/lib/monitor/diagnosis/findings';
import { Refusal } from '@/lib/support/refusal';
import { paged, searchFor } from '../listing';
import { facet, findConnector } from '../lookup';
import type { Call, Operations } from '../operation';

function turn(
  { managed, params }: Call<'connector.pause'>,
  action: 'pause' | 'stop' | 'resume',
): Promise<void> {
  return facet(managed, 'connect').change(params.connect, (connect) =>
    connect.turn(params.connector, action),
  );
}

/** A connector that has named no topic yet may have failed on any. */
function handlesMasked({
  managed,
  params,
  services: { masks },
  identity,
}: Call<'connector.failures'>): boolean {
  const cluster = managed.id;
  const { topics } = findConnector(managed, params).snapshot;
  return (topics.length > 0 ? topics : masks.topicsOf(cluster)).some(
    (topic) => masks.of({ cluster, topic }) && unmaskingOf(identity.grants, { cluster, topic }) !== 'always',
  );
}

const byPartition = (offsets: ConnectorOffsets): Record<string, string | null> =>
  Object.fromEntries(
    offsets.map(({ partition, offset }) => [
      Object.entries(partition)
        .map(([name, value]) => `${name} ${JSON.stringify(value)}`)
        .sort()
        .join(', '),
      offset && JSON.stringify(offset),
    ]),
  );

export const connectorOperations = {
  'connector.list': ({ managed, query }) => {
    const matches = searchFor(query.search);
    const all = [...managed.collector.requireView().connectors.values()]
      .filter(({ subject, snapshot }) =>
        matches([subject.name, snapshot.plugin, ...snapshot.topics].join(' ')),
      )
      .sort((a, b) => rank(b.health) - rank(a.health));
    const { page, ...rest } = paged(all, query);
    return {
      connectors: page.map((each) => each.row()),
      connectClusters: facet(managed, 'connect').names,
      ...rest,
    };
  },

  'connector.get': ({ managed, params }) => findConnector(managed, params).row(),

  'connector.failures': async (call) => {
    const { managed, params } = call;
    const isMasked = handlesMasked(call);
    const connect = facet(managed, 'connect').cluster(params.connect);
    const [{ connector, tasks }, config] = await Promise.all([
      connect.status(params.connector),
      connect.config(params.connector),
    ]);
    const secrets = await connect.secretsOf(config);
    return {
      failures: [{ ...connector, id: null }, ...tasks].flatMap(({ id: task, trace: raw }) => {
        const trace = raw && scrub(raw, config, secrets);
        if (!trace) return [];
        return isMasked
          ? { task, causes: [rootCause(trace)], trace: 'Withheld, since it may quote a masked message.' }
          : { task, causes: causesOf(trace), trace };
      }),
    };
  },

  'connector.offsets': async ({ managed, params }) => ({
    offsets: await facet(managed, 'connect').cluster(params.connect).offsets(params.connector),
  }),

  'connector.restart': ({ managed, params, body }) =>
    facet(managed, 'connect').change(params.connect, (connect) =>
      connect.restart(params.connector, body.onlyFailed),
    ),

  'connector.pause': (call) => turn(call, 'pause'),

  'connector.stop': (call) => turn(call, 'stop'),

  'connector.resume': (call) => turn(call, 'resume'),

  'connector.resetOffsets': async ({ managed, params, body: { offsets } }) => {
    const facets = facet(managed, 'connect');
    const connect = facets.cluster(params.connect);
    if ((await connect.status(params.connector)).connector.state !== 'STOPPED')
      throw new Refusal('conflict', 'Stop the connector to change its offsets.');
    const before = byPartition(await connect.offsets(params.connector));
    return {
      preview: {
        summary: offsets
          ? 'When it resumes, it skips or repeats what lies in between.'
          : 'When it resumes, it starts over, and copies everything again.',
        changes: diffOf(before, offsets ? { ...before, ...byPartition(offsets) } : {}),
      },
      apply: () => facets.change(params.connect, () => connect.setOffsets(params.connector, offsets)),
    };
  },

  'connector.skip': async ({ managed, params, binding }) => {
    const culprit = await binding.pin(() => findConnector(managed, params).snapshot.failedOn);
    if (!culprit) throw new Refusal('conflict', 'No message is known to make this connector fail.');
    const { topic, partition, offset } = culprit;
    return {
      preview: {
        summary: `${params.connector} never delivers offset ${offset} of ${topic}, partition ${partition}. The topic keeps it. First it delivers the messages before it, one at a time.`,
        message: { topic, partition, offset: String(offset) },
      },
      apply: () =>
        facet(managed, 'connect').change(params.connect, (connect) =>
          skipMessage(connect, params.connector, culprit),
        ),
    };
  },
} satisfies Partial<Operations>;
