/** What a role may call, and what it may see. Every call passes through here, and operations check nothing themselves. */
import type { Endpoint } from '@/lib/model/api/endpoint';
import { type EndpointName, endpoints, type NamesWith } from '@/lib/model/api/endpoints';
import type { ResponseOf } from '@/lib/model/api/client';
import type { Job } from '@/lib/model/api/jobs';
import { whyForbidden, whyLacking } from '@/lib/model/api/permission';
import { allows, allowsSome, type Grant, type Role, type Scope } from '@/lib/model/grants';
import { destinationOf } from '@/lib/model/api/queues';
import { endsOfBinding } from '@/lib/model/routing';
import { Refusal } from '@/lib/support/refusal';
import { partialObservations } from '@/lib/monitor/collecting/partial-observations';
import { findGroup } from './lookup';
import type { Call } from './operation';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import type { Services } from './services';

function refuse(reason: string | null): void {
  if (reason !== null) throw new Refusal('forbidden', reason);
}

/** Comes before any lookup, so that the answer is the same whether or not the thing exists. */
export function authorizePath(grants: Grant[], name: EndpointName, params: Scope): void {
  refuse(whyForbidden(grants, name, params));
}

/** The clusters and topics that the grants cover. To an operation, nothing else exists. */
export function visibleTo(grants: Grant[], services: Services): Services {
  if (allows(grants, 'viewer')) return services;
  const clusters = new Map<string, ManagedCluster>();
  for (const [cluster, managed] of services.clusters) {
    if (allows(grants, 'viewer', { cluster })) clusters.set(cluster, managed);
    else if (allowsSome(grants, 'viewer', cluster)) {
      const shows = (topic: string): boolean => allows(grants, 'viewer', { cluster, topic });
      clusters.set(cluster, { ...managed, collector: partialObservations(managed.collector, shows) });
    }
  }
  return { ...services, clusters };
}

/** For what the cluster lists itself, and so is not among the caller's visible topics. */
export function mayView(
  { identity, managed }: Pick<Call<'cluster.get'>, 'identity' | 'managed'>,
  topic: string,
): boolean {
  return allows(identity.grants, 'viewer', { cluster: managed.id, topic });
}

function groupScopes({ managed, params }: Pick<Call<'group.get'>, 'managed' | 'params'>): Scope[] {
  const topics = findGroup(managed, params).topicsRead;
  return topics.length === 0
    ? [{ cluster: managed.id }]
    : topics.map((topic) => ({ cluster: managed.id, topic }));
}

const endsOf = ({ source, request }: Job): Scope[] => [source, request.destination];
export const showsJob = (grants: Grant[], job: Job): boolean =>
  endsOf(job).every((end) => allows(grants, 'reader', end));

function jobScopes({ services, managed, params, identity }: Omit<Call<'job.get'>, 'query'>): Scope[] {
  const job = services.jobs.list(managed.id).find(({ id }) => id === params.job);
  if (!job || !showsJob(identity.grants, job))
    throw new Refusal('not_found', `There is no job "${params.job.slice(0, 100)}".`);
  return endsOf(job);
}

/** A schema registry's subjects are named after topics. Any other belongs to the whole cluster. */
function subjectScope(cluster: string, encoder: string): Scope {
  return { cluster, topic: /^registry:(.+)-(?:key|value)(?:#[\w.]+)?$/.exec(encoder)?.[1] };
}

const showsEncoder = (grants: Grant[], cluster: string, encoder: string): boolean =>
  !encoder.startsWith('registry:') || allows(grants, 'viewer', subjectScope(cluster, encoder));

const bindingScopes = ({ managed, body }: Pick<Call<'binding.create'>, 'managed' | 'body'>): Scope[] =>
  endsOfBinding(body).map((topic) => ({ cluster: managed.id, topic }));

const wholeConsole = (): Scope[] => [{}];

type Reaching = NamesWith<{ scope: 'named' | 'pathAndNamed' }>;

/** What a call reaches besides that which its path names. It takes its role on each. */
const reaches: { [Name in Reaching]: (call: Call<Name>) => Scope[] } = {
  'cluster.settings': wholeConsole,
  'cluster.edit': wholeConsole,
  'cluster.remove': wholeConsole,
  'topic.create': ({ managed, body }) => [{ cluster: managed.id, topic: body.name }],
  'message.publish': ({ managed, identity, body: { encoder = '', keyEncoder = '' } }) =>
    [encoder, keyEncoder]
      .filter((id) => !showsEncoder(identity.grants, managed.id, id))
      .map((id) => subjectScope(managed.id, id)),
  'group.delete': groupScopes,
  'group.pause': groupScopes,
  'group.resume': groupScopes,
  'group.disarm': groupScopes,
  'group.forgetTopic': groupScopes,
  'group.removeMember': groupScopes,
  'group.reset': (call) => {
    const { body, managed } = call;
    const named = body.to === 'offsets' ? body.offsets : body.topic === undefined ? [] : [body];
    return [...groupScopes(call), ...named.map(({ topic }) => ({ cluster: managed.id, topic }))];
  },
  'history.get': ({ managed, params, query: { kind, name, topic } }) => {
    if (kind === 'group') return groupScopes({ managed, params: { ...params, group: name } });
    return [
      {
        cluster: managed.id,
        topic: kind === 'topic' || kind === 'queue' ? name : kind === 'channel' ? topic : undefined,
      },
    ];
  },
  'group.failures': groupScopes,
  'group.replayDead': groupScopes,
  'group.dismissDead': groupScopes,
  'binding.create': bindingScopes,
  'binding.delete': bindingScopes,
  'queue.move': ({ managed, params, body }) => [
    destinationOf(body, { cluster: managed.id, topic: params.topic }),
  ],
  'job.copy': ({ body }) => [body.destination],
  'job.get': jobScopes,
  'job.cancel': jobScopes,
  'job.resume': jobScopes,
};

export function authorizeReach(name: EndpointName, call: Pick<Call<EndpointName>, 'identity'>): void {
  const { role }: Endpoint = endpoints[name];
  const { grants } = call.identity;
  const reach = reaches[name as Reaching] as ((call: object) => Scope[]) | undefined;
  if (!reach || allows(grants, role as Role)) return;
  for (const scope of reach(call)) refuse(whyLacking(grants, role as Role, scope));
}

/** Answers that come from elsewhere than a cluster's observations. */
const trims: {
  [Name in EndpointName]?: (answer: ResponseOf<Name>, grants: Grant[], cluster: string) => ResponseOf<Name>;
} = {
  'alert.list': ({ firing }, grants) => ({
    firing: firing.filter(
      ({ unconfirmed, cluster }) => !unconfirmed || allows(grants, 'viewer', { cluster }),
    ),
    webhooks: [],
    rules: [],
    silences: [],
  }),
  'job.list': ({ jobs }, grants) => ({ jobs: jobs.filter((job) => showsJob(grants, job)) }),
  'format.list': (formats, grants, cluster) => ({
    ...formats,
    encoders: formats.encoders.filter(({ id }) => showsEncoder(grants, cluster, id)),
  }),
  'reassignment.list': ({ reassignments }, grants, cluster) => ({
    reassignments: reassignments.filter(({ topic }) => allows(grants, 'viewer', { cluster, topic })),
  }),
};

export function trimAnswer(
  name: EndpointName,
  answer: unknown,
  grants: Grant[],
  { cluster = '' }: Scope,
): unknown {
  const { role }: Endpoint = endpoints[name];
  const trim = trims[name] as ((answer: unknown, grants: Grant[], cluster: string) => unknown) | undefined;
  return !trim || allows(grants, role as Role) ? answer : trim(answer, grants, cluster);
}
