import { counted } from '@/lib/support/words';
import { invalidField } from '@/lib/support/refusal';
import { facet, findNode, findTopic } from '../lookup';
import type { Operations } from '../operation';

export const reassignmentOperations = {
  'reassignment.list': async ({ managed }) => ({
    reassignments: await facet(managed, 'reassignments').list(),
  }),

  'partition.reassign': ({ managed, params, body }) => {
    const reassignments = facet(managed, 'reassignments');
    const current = findTopic(managed, params).snapshot.partitions;
    const partitions = body.partitions.map(({ partition, replicas }) => {
      const before = current[partition]?.replicas.map(Number);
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
} satisfies Partial<Operations>;
