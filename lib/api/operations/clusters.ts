import { isAbsolute } from 'node:path';
import { API_ROOT } from '@/lib/model/api/client';
import type { BoardEntry, ClusterSummary } from '@/lib/model/api/clusters';
import { capabilities } from '@/lib/model/capabilities';
import { allows } from '@/lib/model/grants';
import { rank } from '@/lib/monitor/diagnosis/findings';
import { headline } from '@/lib/monitor/diagnosis/headline';
import { invalidField } from '@/lib/support/refusal';
import { facet } from '../lookup';
import type { Operations } from '../operation';
import { facetsOf, type ManagedCluster } from '@/lib/registry/managed-cluster';
import { furthestBehind } from './consumers';

const TREND_MS = 3_600_000;

function summarize({
  id,
  name,
  environment,
  readOnly,
  requireApproval,
  fixed,
  cluster,
  companions,
  collector,
  kind,
  traits,
}: ManagedCluster): ClusterSummary {
  const { view, snapshot, findings, stale, problem, intervalMs } = collector;
  return {
    id,
    name,
    kind,
    traits,
    environment,
    readOnly,
    requireApproval,
    fixed,
    capabilities: capabilities.filter((name) => facetsOf({ cluster, companions })[name]),
    addresses: cluster.addresses,
    health: stale || !snapshot ? 'unknown' : view.health,
    headline: headline(view, findings),
    findingCount: findings.length,
    sampledAt: snapshot ? new Date(snapshot.takenAtMs).toISOString() : null,
    intervalMs,
    stale,
    problem,
    gaps: snapshot?.gaps.map(({ source, reason }) => ({ source, reason })) ?? [],
    sampleTraffic: cluster.sampleTraffic?.running ?? false,
    totals: view.totals,
  };
}

/** A young history fills the line instead of huddling at its edge. */
async function trendOf({
  history,
  recordedAtMs,
  stale,
}: ManagedCluster['collector']): Promise<BoardEntry['trend']> {
  const toMs = stale ? Date.now() : (recordedAtMs ?? Date.now());
  const fromMs = Math.min(toMs - 1, Math.max(toMs - TREND_MS, Date.parse(history.since(toMs) ?? '') || 0));
  const { series } = await history.query({ kind: 'cluster', name: '' }, { fromMs, toMs, points: 60 }, toMs);
  return { in: series.in ?? [], backlog: series.backlog ?? [] };
}

export const clusterOperations = {
  'cluster.list': ({ services }) => {
    const urgency = ({ stale, health }: ClusterSummary): number => rank(stale ? 'critical' : health);
    return {
      clusters: [...services.clusters.values()].map(summarize).sort((a, b) => urgency(b) - urgency(a)),
    };
  },

  'cluster.get': ({ managed }) => summarize(managed),

  'cluster.overview': ({ managed }) => {
    const { view, findings } = managed.collector;
    return {
      ...summarize(managed),
      findings: findings.slice(0, 50),
      furthestBehind: furthestBehind(view.consumers, 5),
      sparklines: {
        in: view.lines.in.toArray(),
        out: view.lines.out.toArray(),
        backlog: view.lines.backlog.toArray(),
      },
    };
  },

  'cluster.board': async ({ services, identity }) => ({
    clusters: await Promise.all(
      [...services.clusters.values()].map(async ({ id, collector }) => ({
        cluster: id,
        furthestBehind: furthestBehind(collector.view.consumers, 3),
        trend: allows(identity.grants, 'viewer', { cluster: id })
          ? await trendOf(collector)
          : { in: [], backlog: [] },
      })),
    ),
  }),

  'cluster.backUp': ({ managed, body, change }) => {
    if (!isAbsolute(body.directory)) throw invalidField('directory', 'Use an absolute path.');
    change.after = body;
    return facet(managed, 'nodeControl').backUp(body.directory);
  },

  'sampleTraffic.start': ({ managed }) => facet(managed, 'sampleTraffic').start(),

  'sampleTraffic.stage': ({ managed, body, change }) => {
    change.after = body;
    facet(managed, 'sampleTraffic').stage(body.scene);
  },

  'sampleTraffic.stop': ({ managed }) => facet(managed, 'sampleTraffic').stop(),

  'live.watch': async function* ({ query, live, headers, signal }) {
    if (
      !query.watch.every((path) => new URL(`http://localhost/${path}`).pathname.startsWith(`/${API_ROOT}/`))
    ) {
      throw invalidField('watch', `Use paths that start with ${API_ROOT}/.`);
    }
    for await (const data of live.follow(query.watch, headers, signal)) yield { event: 'update', data };
  },
} satisfies Partial<Operations>;
