import type { Acl } from '@/lib/model/kafka-admin';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { invalidField } from '../errors';
import { paged, searchFor } from '../listing';
import { facet, findNode, findTopic } from '../lookup';
import type { Operations } from '../operation';

function inWords({
  permission,
  principal,
  operation,
  resourceType,
  resourceName,
  pattern,
  host,
}: Acl): string {
  const resource = pattern === 'prefixed' ? `${resourceName}…` : resourceName;
  return `${principal} from ${host}: ${permission} ${operation} on ${resourceType} ${resource}`;
}

const aclTarget = ({ principal, resourceName }: Acl): Record<string, string> => ({
  principal,
  resource: resourceName,
});

export const attachedOperations = {
  'node.config': async ({ managed, params }) => ({
    config: await facet(managed, 'nodeConfig').describe(Number(findNode(managed, params).snapshot.id)),
  }),

  'reassignment.list': async ({ managed }) => ({
    reassignments: await facet(managed, 'reassignments').list(),
  }),

  'partition.reassign': ({ managed, params, body }) => {
    const reassignments = facet(managed, 'reassignments');
    const current = findTopic(managed, params).snapshot.partitions;
    const partitions = body.partitions.map(({ partition, replicas }) => {
      const before = current[partition]?.replicas;
      if (!before) throw invalidField('partitions', `${params.topic} has no partition ${partition}.`);
      if (replicas && new Set(replicas).size < replicas.length)
        throw invalidField('partitions', 'Name each node once.');
      for (const node of replicas ?? []) findNode(managed, { node: String(node) });
      return { partition, before, after: replicas };
    });
    const copies = partitions.flatMap(
      ({ before, after }) => after?.filter((node) => !before.includes(node)) ?? [],
    );
    const summary = `This changes ${counted(partitions.length, 'partition')}, and makes ${counted(copies.length, 'new copy', 'new copies')} at full speed.`;
    return {
      preview: { summary, partitions },
      apply: () => reassignments.assign(params.topic, body.partitions),
    };
  },

  'acl.list': async ({ managed, query }) => {
    const matches = searchFor(query.search);
    const { page, ...rest } = paged(
      (await facet(managed, 'acls').list()).filter((acl) => matches(inWords(acl))),
      query,
    );
    return { acls: page, ...rest };
  },

  'acl.create': ({ managed, body, change }) => {
    change.target = aclTarget(body);
    change.after = body;
    return facet(managed, 'acls').create(body);
  },

  'acl.delete': ({ managed, body, change }) => {
    change.target = aclTarget(body);
    const acls = facet(managed, 'acls');
    return {
      preview: { summary: `This removes the rule “${inWords(body)}”.` },
      apply: () => acls.delete(body),
    };
  },

  'topic.tombstone': ({ managed, params }) => {
    const tombstones = facet(managed, 'tombstones');
    const { byNode = [], channels } = findTopic(managed, params).snapshot;
    const own = byNode.find(({ node }) => node === params.node);
    if (!own) throw new Refusal('not_found', `That node does not have the topic ${params.topic}.`);
    const messages = channels
      .flatMap((channel) => channel.byNode?.filter(({ node }) => node === params.node) ?? [])
      .reduce((sum, { depth, inFlight, deferred }) => sum + depth + inFlight + deferred, own.depth);
    const summary = `This deletes ${params.topic} on ${params.node}, and drops the ${counted(messages, 'message')} that it holds there.`;
    return { preview: { summary, messages }, apply: () => tombstones.tombstone(params.topic, params.node) };
  },
} satisfies Partial<Operations>;
